#include "hpcstruct/elf/symbols.h"

#include "common/base/bytes.h"

namespace culprit::hpcstruct {
namespace {

std::string_view name_at(std::string_view strings, std::uint64_t offset) {
  if (offset >= strings.size()) return {};
  std::string_view name = strings.substr(offset);
  name = name.substr(0, name.find('\0'));
  return name.substr(0, name.find('@'));
}

bool names_code(const ElfFile& elf, const Elf64_Sym& symbol) {
  if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS) return false;
  const int type = ELF64_ST_TYPE(symbol.st_info);
  if (type == STT_FUNC || type == STT_GNU_IFUNC) return true;
  // Assembly often leaves out `.type`. Its local labels are not functions.
  if (type != STT_NOTYPE || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) return false;
  if (symbol.st_shndx >= elf.sections.size()) return false;
  const Elf64_Shdr& section = elf.sections[symbol.st_shndx].header;
  return (section.sh_flags & SHF_EXECINSTR) != 0 &&
         symbol.st_value - section.sh_addr < section.sh_size;
}

void read_table(const ElfFile& elf, const Section& table, std::vector<Symbol>& symbols) {
  const std::string_view strings = elf.linked_bytes(table);
  std::uint32_t object_file = 0;
  for (ByteReader in{table.bytes}; in.remaining() >= sizeof(Elf64_Sym);) {
    const auto symbol = in.fixed<Elf64_Sym>();
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE) ++object_file;
    if (!names_code(elf, symbol)) continue;
    const std::uint8_t binding = ELF64_ST_BIND(symbol.st_info);
    symbols.push_back({.name = name_at(strings, symbol.st_name),
                       .address = symbol.st_value,
                       .size = symbol.st_size,
                       .binding = binding,
                       .object_file = binding == STB_LOCAL ? object_file : 0});
  }
}

void read_relocations(const ElfFile& elf, const Section& table, ImportsBySlot& imports) {
  const std::string_view symbols = elf.linked_bytes(table);
  const std::string_view strings =
      symbols.empty() ? "" : elf.linked_bytes(elf.sections[table.header.sh_link]);
  for (ByteReader in{table.bytes}; in.remaining() >= sizeof(Elf64_Rela);) {
    const auto relocation = in.fixed<Elf64_Rela>();
    const std::uint64_t type = ELF64_R_TYPE(relocation.r_info);
    const std::uint64_t index = ELF64_R_SYM(relocation.r_info);
    if (type == R_X86_64_IRELATIVE) {
      imports[relocation.r_offset] = {.definition = static_cast<Elf64_Addr>(relocation.r_addend)};
    }
    if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
    if (index >= symbols.size() / sizeof(Elf64_Sym)) continue;
    const auto symbol = ByteReader{symbols}.at(index * sizeof(Elf64_Sym)).fixed<Elf64_Sym>();
    const bool defined = symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
    imports[relocation.r_offset] = {name_at(strings, symbol.st_name),
                                    defined ? symbol.st_value : 0};
  }
}

}  // namespace

std::vector<Symbol> read_code_symbols(const ElfFile& elf) {
  std::vector<Symbol> symbols;
  for (const char* name : {".symtab", ".dynsym"}) {
    if (const Section* table = elf.section(name)) read_table(elf, *table, symbols);
  }
  return symbols;
}

ImportsBySlot read_imports(const ElfFile& elf) {
  ImportsBySlot imports;
  if (elf.machine != EM_X86_64) return imports;  // each processor numbers relocations its own way
  for (const char* name : {".rela.dyn", ".rela.plt"}) {
    if (const Section* table = elf.section(name)) read_relocations(elf, *table, imports);
  }
  return imports;
}

}  // namespace culprit::hpcstruct
