// What a context stands for in the program, as users know it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/database/metadata.h"

namespace culprit::query {

using database::kNone;

enum class Kind : std::uint8_t { Entry, Function, Inlined, Loop, Line, Instruction };

// "entry", "function", "inlined", "loop", "line", "instruction".
std::string_view name_of(Kind kind);

// The text belongs to the Metadata. Whatever is unknown is empty, or 0.
struct Place {
  Kind kind = Kind::Entry;
  std::string_view name;  // of an entry point or a function
  std::string_view file;  // the original path, not that of the copy
  std::uint32_t line = 0;
  std::uint32_t file_index = kNone;  // into Metadata::files
  std::string_view module;
  std::uint64_t offset = 0;
};

Place place_of(const database::Metadata& metadata, const database::Context& context);

}  // namespace culprit::query
