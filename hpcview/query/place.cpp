#include "hpcview/query/place.h"

namespace culprit::query {
namespace {

using database::ContextKind;

Kind kind_of(const database::Context& context) {
  switch (context.kind) {
    case ContextKind::Function:
      return context.relation == database::Relation::Inlined ? Kind::Inlined : Kind::Function;
    case ContextKind::Loop:
      return Kind::Loop;
    case ContextKind::Line:
      return Kind::Line;
    case ContextKind::Instruction:
      return Kind::Instruction;
    default:
      return Kind::Entry;
  }
}

void set_source(Place& place, const database::Metadata& metadata, std::uint32_t file,
                std::uint32_t line) {
  if (file == kNone) return;
  std::string_view path = metadata.files[file].path;
  const bool stands_in_for_a_module = path.starts_with('[') && path.ends_with(']');
  if (stands_in_for_a_module) return;
  constexpr std::string_view kCopies = "src/";
  if (metadata.files[file].copied && path.starts_with(kCopies)) {
    path.remove_prefix(kCopies.size() - 1);
  }
  place.file = path;
  place.line = line;
  place.file_index = file;
}

void set_address(Place& place, const database::Metadata& metadata, std::uint32_t module,
                 std::uint64_t offset) {
  if (module == kNone) return;
  place.module = metadata.modules[module];
  place.offset = offset;
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::string_view kNames[] = {"entry", "function", "inlined",
                                         "loop",  "line",     "instruction"};
  return kNames[static_cast<std::size_t>(kind)];
}

Place place_of(const database::Metadata& metadata, const database::Context& context) {
  Place place{.kind = kind_of(context)};
  if (context.kind == ContextKind::Entry) place.name = database::name_of(context.entry_type);
  set_source(place, metadata, context.file, context.line);
  set_address(place, metadata, context.module, context.offset);
  if (context.kind == ContextKind::Function && context.function != kNone) {
    const database::Function& function = metadata.functions[context.function];
    place.name = function.name;
    set_source(place, metadata, function.file, function.line);
    set_address(place, metadata, function.module, function.offset);
  }
  return place;
}

}  // namespace culprit::query
