#include "hpcstruct/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

#include "common/base/bytes.h"
#include "common/base/text.h"

namespace culprit::hpcstruct {
namespace {

// No address space is larger. Below it, sums of addresses and sizes cannot overflow.
constexpr std::uint64_t kHighestAddress = std::uint64_t{1} << 62;

Elf64_Ehdr checked_header(std::string_view bytes) {
  if (!bytes.starts_with(ELFMAG)) throw FormatError("it is not an ELF file");
  if (bytes.size() < sizeof(Elf64_Ehdr)) throw FormatError("it ends inside its ELF header");
  const auto header = ByteReader{bytes}.fixed<Elf64_Ehdr>();
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw FormatError("it is not a 64-bit little-endian ELF file");
  }
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN) {
    throw FormatError("it is an ELF file, but neither an executable nor a shared library");
  }
  return header;
}

// As much of the given part as the file has.
std::string_view part_of(ElfFile& file, std::uint64_t offset, std::uint64_t size) {
  const std::string_view part = file.bytes.substr(std::min(offset, file.bytes.size()), size);
  if (part.size() < size) file.truncated = true;
  return part;
}

void read_sections(Elf* elf, ElfFile& file) {
  std::size_t count = 0;
  std::size_t names = 0;
  if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names) != 0) return;
  file.sections.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    Section& section = file.sections[index];
    if (gelf_getshdr(elf_getscn(elf, index), &section.header) == nullptr) continue;
    if (section.header.sh_type == SHT_NOBITS || section.header.sh_type == SHT_NULL) continue;
    section.bytes = part_of(file, section.header.sh_offset, section.header.sh_size);
  }
  if (names >= count) return;
  // No name that matters is longer, and a corrupt table must not be copied for every section.
  constexpr std::size_t kLongestName = 64;
  const std::string_view strings = file.sections[names].bytes;
  for (Section& section : file.sections) {
    if (section.header.sh_name >= strings.size()) continue;
    const std::string_view name = strings.substr(section.header.sh_name, kLongestName);
    section.name = name.substr(0, name.find('\0'));
  }
}

void read_segments(Elf* elf, ElfFile& file) {
  GElf_Phdr header;
  for (int index = 0; gelf_getphdr(elf, index, &header) != nullptr; ++index) {
    if (header.p_type != PT_LOAD || header.p_vaddr > kHighestAddress) continue;
    file.memory.segments.push_back({.address = header.p_vaddr,
                                    .bytes = part_of(file, header.p_offset, header.p_filesz),
                                    .executable = (header.p_flags & PF_X) != 0});
  }
}

// A name, padding, and a checksum in the last four bytes.
void read_debug_link(ElfFile& file) {
  const Section* link = file.section(".gnu_debuglink");
  if (link == nullptr || link->bytes.size() <= sizeof file.debug_link_checksum) return;
  ByteReader in{link->bytes};
  const std::string_view name = in.take(in.remaining() - sizeof file.debug_link_checksum);
  file.debug_link = name.substr(0, name.find('\0'));
  file.debug_link_checksum = in.fixed<std::uint32_t>();
}

std::string build_id_of(Elf* elf) {
  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
  return size > 0 ? to_hex({static_cast<const char*>(id), static_cast<std::size_t>(size)}) : "";
}

}  // namespace

ElfHandle open_elf_handle(std::string_view bytes) {
  [[maybe_unused]] static const unsigned initialised = elf_version(EV_CURRENT);
  // libelf writes to the bytes only when it decompresses a section.
  return {elf_memory(const_cast<char*>(bytes.data()), bytes.size()), elf_end};
}

const Section* ElfFile::section(std::string_view name) const {
  for (const Section& section : sections) {
    if (section.name == name && !section.bytes.empty()) return &section;
  }
  return nullptr;
}

std::string_view ElfFile::linked_bytes(const Section& section) const {
  return section.header.sh_link < sections.size() ? sections[section.header.sh_link].bytes : "";
}

bool ElfFile::has_dwarf() const {
  return section(".debug_info") != nullptr || section(".zdebug_info") != nullptr;
}

ElfFile parse_elf(std::string_view bytes) {
  const Elf64_Ehdr header = checked_header(bytes);
  const ElfHandle elf = open_elf_handle(bytes);
  if (!elf) throw FormatError(std::string{"its ELF header is corrupt: "} + elf_errmsg(-1));
  ElfFile file{.bytes = bytes, .machine = header.e_machine};
  part_of(file, header.e_shoff, std::uint64_t{header.e_shnum} * sizeof(Elf64_Shdr));
  read_sections(elf.get(), file);
  read_segments(elf.get(), file);
  read_debug_link(file);
  file.build_id = build_id_of(elf.get());
  return file;
}

}  // namespace culprit::hpcstruct
