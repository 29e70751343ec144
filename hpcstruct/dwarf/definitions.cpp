// A lambda is the `operator()` of a class without a name, its closure. GCC states no place for it,
// nor for an implicit constructor or destructor, so these take the place of their class. A lambda
// that is private to its file is named after that place too:
//
//   main::{lambda at app.cpp:10}::operator()
//   main::{lambda#2 at app.cpp:10}::operator()      the second on that line
#include "hpcstruct/dwarf/definitions.h"

#include <dwarf.h>

#include <filesystem>
#include <tuple>

#include "hpcstruct/dwarf/entries.h"
#include "hpcstruct/elf/names.h"

namespace culprit::hpcstruct {
namespace {

std::string_view text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

std::optional<Dwarf_Die> target_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr(&entry, name, &attribute), &target) == nullptr) return {};
  return target;
}

// The entry that stands within the function's class or namespace.
Dwarf_Die declaration_of(Dwarf_Die function) {
  for (unsigned depth = 0; depth < kDeepestEntry; ++depth) {
    std::optional<Dwarf_Die> next = target_of(function, DW_AT_abstract_origin);
    if (!next) next = target_of(function, DW_AT_specification);
    if (!next) break;
    function = *next;
  }
  return function;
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

bool is_class(Dwarf_Die& entry) {
  const int tag = dwarf_tag(&entry);
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

// `_FUN` (GCC) and `__invoke` (Clang) are what a lambda becomes as a pointer to a function.
bool may_be_of_closure(std::string_view name) {
  return name.starts_with("operator()") || name.starts_with("_FUN") || name == "__invoke" ||
         name == "<lambda>" || name == "~<lambda>";
}

// GCC's closure is a struct with an artificial call operator, and Clang's is a class.
bool is_closure(Dwarf_Die& type) {
  if (!is_class(type) || dwarf_hasattr(&type, DW_AT_name) != 0) return false;
  bool found = dwarf_tag(&type) == DW_TAG_class_type;
  for_each_child(type, [&](Dwarf_Die& member) {
    found |= text_of(member, DW_AT_name).starts_with("operator()") &&
             dwarf_hasattr(&member, DW_AT_artificial) != 0;
  });
  return found;
}

}  // namespace

const Definition& Definitions::of(Dwarf_Die entry, unsigned depth) {
  Dwarf_Die origin = target_of(entry, DW_AT_abstract_origin).value_or(entry);
  const auto [known, is_new] = definitions_.try_emplace(origin.addr);
  Definition& definition = known->second;  // unlike `known`, it outlasts the insertions of `read`
  if (is_new) definition = read(origin, depth);
  return definition;
}

Definition Definitions::read(Dwarf_Die& function, unsigned depth) {
  Definition definition = position_of(function);
  const std::string name = name_of(function);
  std::string prefix;
  if (definition.source.line == 0 || may_be_of_closure(name)) {
    Dwarf_Die declaration = declaration_of(function);
    if (std::optional<Dwarf_Die> type = scope_of(declaration); type && is_class(*type)) {
      if (definition.source.line == 0) definition = position_of(*type);
      if (may_be_of_closure(name) && is_closure(*type)) prefix = closure_name(*type, depth) + "::";
    }
  }
  definition.name = prefix + name;
  return definition;
}

Definition Definitions::position_of(Dwarf_Die& entry) {
  Dwarf_Attribute attribute;
  return {.source = {paths_.number_of(dwarf_attr_integrate(&entry, DW_AT_decl_file, &attribute)),
                     number_in(dwarf_attr_integrate(&entry, DW_AT_decl_line, &attribute))},
          .column = number_in(dwarf_attr_integrate(&entry, DW_AT_decl_column, &attribute))};
}

std::string Definitions::closure_name(Dwarf_Die& closure, unsigned depth) {
  std::string name = "{lambda";
  if (std::optional<Dwarf_Die> scope = scope_of(closure)) {
    name.insert(0, qualifier(*scope, depth + 1));
    const unsigned before = closures_before(closure, *scope, 0);
    if (before > 0) name += "#" + std::to_string(before + 1);
  }
  if (const SourceLine place = position_of(closure).source; place.line != 0) {
    const std::filesystem::path file = paths_.paths().at(place.file);
    name += " at " + file.filename().string() + ":" + std::to_string(place.line);
  }
  return name + "}";
}

// What precedes a name that is declared in `scope`: "", or something like "mesh::refine(int)::".
std::string Definitions::qualifier(Dwarf_Die scope, unsigned depth) {
  if (depth >= kDeepestEntry) return "";
  if (dwarf_tag(&scope) == DW_TAG_subprogram) {
    const std::string& function = of(scope, depth).name;
    return function.empty() ? "" : function + "::";
  }
  const std::optional<Dwarf_Die> outer = scope_of(scope);
  if (!outer) return "";
  const std::string name{text_of(scope, DW_AT_name)};
  return qualifier(*outer, depth + 1) + (name.empty() ? "" : name + "::");
}

// How many of the closures in `scope` precede `closure` on its line.
unsigned Definitions::closures_before(Dwarf_Die& closure, Dwarf_Die& scope, unsigned depth) {
  const Definition own = position_of(closure);
  unsigned count = 0;
  for (Dwarf_Die other : children_of(scope)) {
    if (dwarf_tag(&other) == DW_TAG_lexical_block && depth < kDeepestEntry) {
      count += closures_before(closure, other, depth + 1);
    } else if (is_closure(other)) {
      const Definition place = position_of(other);
      const bool precedes = std::tie(place.column, other.addr) < std::tie(own.column, closure.addr);
      if (place.source == own.source && precedes) ++count;
    }
  }
  return count;
}

// The nearest entry around `entry` that is not a block. Entries have no link to their parent, but
// each lies between its parent and that one's next sibling.
std::optional<Dwarf_Die> Definitions::scope_of(Dwarf_Die& entry) {
  Dwarf_Die around;
  if (dwarf_diecu(&entry, &around, nullptr, nullptr) == nullptr) return std::nullopt;
  Dwarf_Die scope = around;
  for (unsigned depth = 0; depth < kDeepestEntry; ++depth) {
    const std::vector<Dwarf_Die>& children = children_of(around);
    const auto after = std::ranges::upper_bound(children, entry.addr, {}, &Dwarf_Die::addr);
    if (after == children.begin()) break;
    around = *std::prev(after);
    if (around.addr == entry.addr) return scope;
    if (dwarf_tag(&around) != DW_TAG_lexical_block) scope = around;
  }
  return std::nullopt;
}

const std::vector<Dwarf_Die>& Definitions::children_of(Dwarf_Die& parent) {
  const auto [known, is_new] = children_.try_emplace(parent.addr);
  std::vector<Dwarf_Die>& children = known->second;
  if (is_new) for_each_child(parent, [&](Dwarf_Die& child) { children.push_back(child); });
  return children;
}

}  // namespace culprit::hpcstruct
