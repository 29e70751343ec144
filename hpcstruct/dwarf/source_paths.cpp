#include "hpcstruct/dwarf/source_paths.h"

#include <dwarf.h>

#include <filesystem>

#include "hpcstruct/dwarf/entries.h"

namespace culprit::hpcstruct {

std::string source_path(std::string_view folder, std::string_view name) {
  namespace fs = std::filesystem;
  // libdw has already put the folder before the names of the files that lie directly in it.
  const bool is_joined = name.starts_with(folder) && name.substr(folder.size()).starts_with('/');
  const fs::path path = is_joined ? fs::path{name} : fs::path{folder} / name;
  const fs::path normal = path.lexically_normal();
  if (!path.is_absolute() || path.native().find("/../") == std::string::npos) return normal;
  // After a symbolic link, ".." is not the folder that the text suggests.
  std::error_code error;
  if (exists(normal, error)) return normal;
  const fs::path real = canonical(path, error);
  return error ? normal : real;
}

std::uint32_t SourcePaths::number_of(Dwarf_Die& unit, const char* name) {
  // "???" is libdw's file 0 before DWARF 5, which means none.
  if (name == nullptr) return 0;
  const auto [known, is_new] = by_name_.try_emplace(name, 0);
  if (is_new && std::string_view{name} != "???") {
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &attribute));
    known->second = files_.number_of(source_path(folder != nullptr ? folder : "", name));
  }
  return known->second;
}

// Not dwarf_decl_file: elfutils 0.188 takes file 0 for "none" even in DWARF 5, where Clang uses it.
std::uint32_t SourcePaths::number_of(Dwarf_Attribute* attribute) {
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (attribute == nullptr ||
      dwarf_cu_info(attribute->cu, nullptr, nullptr, &unit, nullptr, nullptr, nullptr, nullptr) !=
          0 ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return 0;
  }
  return number_of(unit, dwarf_filesrc(files, number_in(attribute), nullptr, nullptr));
}

}  // namespace culprit::hpcstruct
