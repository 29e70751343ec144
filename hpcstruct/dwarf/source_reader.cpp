#include "hpcstruct/dwarf/source_reader.h"

#include <dwarf.h>

#include "common/structure/ranges.h"
#include "hpcstruct/dwarf/entries.h"
#include "hpcstruct/elf/names.h"

namespace culprit::hpcstruct {
namespace {

std::string_view text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

// The mangled name has the class and the parameters. For a function that is private to its file
// only Clang gives one, so there the plain name is used, which is the same with every compiler.
std::string name_of(Dwarf_Die& entry) {
  std::string_view mangled = text_of(entry, DW_AT_linkage_name);
  if (mangled.empty()) mangled = text_of(entry, DW_AT_MIPS_linkage_name);
  const std::string_view plain = text_of(entry, DW_AT_name);
  const bool is_public = dwarf_hasattr_integrate(&entry, DW_AT_external) != 0;
  const bool says_more = mangled.starts_with("_Z") || mangled.find("_MOD_") != std::string::npos;
  return plain.empty() || (is_public && says_more) ? readable_name(mangled) : std::string{plain};
}

void assign(std::map<std::uint64_t, std::uint32_t>& starts, AddressRange range,
            std::uint32_t body) {
  const auto after = starts.upper_bound(range.past_last);
  const std::uint32_t resumed = std::prev(after)->second;
  starts.erase(starts.lower_bound(range.first), after);
  starts.emplace_hint(after, range.first, body);
  starts.emplace_hint(after, range.past_last, resumed);
}

}  // namespace

SourceMap SourceReader::read(std::uint64_t entry, const std::vector<AddressRange>& ranges) {
  Unit* unit = unit_at(entry);
  if (unit == nullptr) return blank_source_map(ranges);
  SourceMap map;
  BodyStarts starts{{0, 0}, {UINT64_MAX, 0}};
  if (std::optional<Dwarf_Die> function = unit->function_at(entry)) {
    map.bodies[0] = body_of(*function);
    read_calls(*function, 0, 0, map, starts);
  }
  for (AddressRange rest : ranges) {
    for (auto next = starts.upper_bound(rest.first); rest.first < rest.past_last; ++next) {
      const AddressRange range{rest.first, std::min(rest.past_last, next->first)};
      unit->append_lines(range, std::prev(next)->second, paths_, map.ranges);
      rest.first = range.past_last;
    }
  }
  // Assembly has lines but states no place for its functions.
  if (map.bodies[0].definition.line == 0) {
    const SourceRange* first = structure::find_range(map.ranges, entry);
    if (first != nullptr && first->body == 0) map.bodies[0].definition = first->source;
  }
  return map;
}

Unit* SourceReader::unit_at(std::uint64_t address) {
  const std::optional<Dwarf_Off> offset = info_.unit_at(address);
  Dwarf_Die entry;
  if (!offset || dwarf_offdie(handle_.dwarf.get(), *offset, &entry) == nullptr) return nullptr;
  Unit& unit = units_.try_emplace(*offset, entry).first->second;
  trouble_.damaged |= unit.is_damaged();
  trouble_.lacks_split_file |= unit.lacks_split_file();
  return &unit;
}

Body SourceReader::body_of(Dwarf_Die& entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die origin;
  if (dwarf_formref_die(dwarf_attr(&entry, DW_AT_abstract_origin, &attribute), &origin) ==
      nullptr) {
    origin = entry;
  }
  const auto [known, is_new] = definitions_.try_emplace(origin.addr);
  Definition& definition = known->second;
  if (is_new) {
    definition = {name_of(origin),
                  {paths_.number_of(dwarf_attr_integrate(&origin, DW_AT_decl_file, &attribute)),
                   number_in(dwarf_attr_integrate(&origin, DW_AT_decl_line, &attribute))}};
  }
  return {.name = definition.name,
          .definition = definition.source,
          .call_site = {paths_.number_of(dwarf_attr(&entry, DW_AT_call_file, &attribute)),
                        number_in(dwarf_attr(&entry, DW_AT_call_line, &attribute))},
          .call_column = number_in(dwarf_attr(&entry, DW_AT_call_column, &attribute))};
}

void SourceReader::read_calls(Dwarf_Die& parent, std::uint32_t body, unsigned depth, SourceMap& map,
                              BodyStarts& starts) {
  if (depth == kDeepestEntry) return;
  const bool intact = for_each_child(parent, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) {
      read_calls(child, body, depth + 1, map, starts);
    } else if (tag == DW_TAG_inlined_subroutine) {
      const auto call = static_cast<std::uint32_t>(map.bodies.size());
      map.bodies.push_back(body_of(child));
      map.bodies.back().parent = body;
      for_each_range(child, [&](AddressRange range) { assign(starts, range, call); });
      read_calls(child, call, depth + 1, map, starts);
    }
  });
  if (!intact) trouble_.damaged = true;
}

}  // namespace culprit::hpcstruct
