// From DWARF's names of source files to one number for each file.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/structure/file_table.h"

namespace culprit::hpcstruct {

// The path of the file `name` of a unit that was compiled in `folder`, without "." and "..".
std::string source_path(std::string_view folder, std::string_view name);

// For one Dwarf handle.
class SourcePaths {
 public:
  // `name` is from the file table of `unit`, and may be null.
  std::uint32_t number_of(Dwarf_Die& unit, const char* name);
  // For DW_AT_decl_file or DW_AT_call_file; `attribute` may be null.
  std::uint32_t number_of(Dwarf_Attribute* attribute);

  [[nodiscard]] const std::vector<std::string>& paths() const { return files_.paths(); }

 private:
  structure::FileTable files_;
  std::unordered_map<const char*, std::uint32_t> by_name_;  // libdw keeps names in place
};

}  // namespace culprit::hpcstruct
