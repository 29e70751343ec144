// The sections and segments of an executable, a shared library or a debug file.
#pragma once

#include <libelf.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hpcstruct/elf/memory.h"

namespace culprit::hpcstruct {

using ElfHandle = std::unique_ptr<Elf, int (*)(Elf*)>;

// A handle for one thread, over bytes that outlive it; null if libelf refuses them.
ElfHandle open_elf_handle(std::string_view bytes);

struct Section {
  std::string name;
  Elf64_Shdr header{};
  std::string_view bytes;  // empty if the file does not hold them
};

// Plain data that refers to the file's bytes, so threads can share it.
struct ElfFile {
  std::string_view bytes;
  std::uint16_t machine = EM_NONE;
  std::string build_id;    // in hexadecimal; empty if it has none
  std::string debug_link;  // the name in .gnu_debuglink
  std::uint32_t debug_link_checksum = 0;
  std::vector<Section> sections;  // by their index
  Memory memory;
  bool truncated = false;  // the headers name bytes that lie past the end

  // Null if there is none of that name, or the file does not hold its bytes.
  [[nodiscard]] const Section* section(std::string_view name) const;
  // The bytes of the section that `section` links to, such as a symbol table's strings.
  [[nodiscard]] std::string_view linked_bytes(const Section& section) const;
  [[nodiscard]] bool has_dwarf() const;
};

// Throws FormatError unless `bytes` are a linked, 64-bit, little-endian ELF file.
ElfFile parse_elf(std::string_view bytes);

}  // namespace culprit::hpcstruct
