// Names for code, from symbol tables and dynamic relocations. They refer to the file's bytes.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hpcstruct/elf/elf_file.h"

namespace culprit::hpcstruct {

struct Symbol {
  std::string_view name;  // mangled, without its version
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint8_t binding = STB_GLOBAL;
  std::uint32_t object_file = 0;  // equal for the local symbols of one object file; else 0
};

// The symbols in .symtab and .dynsym that name code.
std::vector<Symbol> read_code_symbols(const ElfFile& elf);

// What the loader puts into a slot of the global offset table.
struct Import {
  std::string_view name;         // empty if the slot is filled by calling `definition` (an ifunc)
  std::uint64_t definition = 0;  // where this same binary defines it; 0 if it does not
};

using ImportsBySlot = std::unordered_map<std::uint64_t, Import>;

ImportsBySlot read_imports(const ElfFile& elf);

}  // namespace culprit::hpcstruct
