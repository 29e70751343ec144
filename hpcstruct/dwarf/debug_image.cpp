#include "hpcstruct/dwarf/debug_image.h"

#include <algorithm>
#include <cstring>

#include "common/base/bytes.h"
#include "common/base/parallel.h"

namespace culprit::hpcstruct {
namespace {

// Not the locations of variables, nor macros, which are often a third of the whole.
constexpr std::string_view kNeededSections[] = {
    ".debug_abbrev",      ".debug_addr",   ".debug_info",      ".debug_line",
    ".debug_line_str",    ".debug_ranges", ".debug_rnglists",  ".debug_str",
    ".debug_str_offsets", ".debug_types",  ".gnu_debugaltlink"};

// Before ELF had a flag for it, GNU tools marked a compressed section by its name.
bool has_gnu_compression(const Section& section) { return section.name.starts_with(".zdebug"); }

bool is_compressed(const Section& section) {
  return (section.header.sh_flags & SHF_COMPRESSED) != 0 || has_gnu_compression(section);
}

// A little ELF file: the header of `model`, then `sections` from index 1 on.
std::string pack(const ElfFile& model, const std::vector<Section>& sections) {
  std::vector<Elf64_Shdr> headers(1);
  ByteWriter names;
  names.c_string("");
  std::size_t size = sizeof(Elf64_Ehdr);
  const auto place = [&](std::uint32_t type, std::uint64_t flags, std::size_t bytes) {
    headers.push_back({.sh_type = type, .sh_flags = flags, .sh_offset = size, .sh_size = bytes});
    size += (bytes + 7) / 8 * 8;
  };
  for (const Section& section : sections) {
    place(SHT_PROGBITS, section.header.sh_flags & SHF_COMPRESSED, section.bytes.size());
    headers.back().sh_name = names.size();
    names.c_string(section.name);
  }
  place(SHT_STRTAB, 0, names.size());

  auto header = ByteReader{model.bytes}.fixed<Elf64_Ehdr>();
  header.e_phoff = header.e_phnum = 0;
  header.e_shoff = size;
  header.e_shnum = headers.size();
  header.e_shstrndx = headers.size() - 1;
  std::string image(size + headers.size() * sizeof(Elf64_Shdr), '\0');
  std::memcpy(image.data(), &header, sizeof header);
  for (std::size_t i = 0; i < sections.size(); ++i) {
    sections[i].bytes.copy(&image[headers[i + 1].sh_offset], std::string::npos);
  }
  names.bytes().copy(&image[headers.back().sh_offset], std::string::npos);
  std::memcpy(&image[size], headers.data(), headers.size() * sizeof(Elf64_Shdr));
  return image;
}

// Owns the bytes of one decompressed section.
struct Decompressed {
  std::string packed;  // libelf changes the headers of the file, so it gets a copy
  ElfHandle elf{nullptr, elf_end};
};

void decompress(const ElfFile& elf, Section& section, Decompressed& owner) {
  owner.packed = pack(elf, {section});
  owner.elf = open_elf_handle(owner.packed);
  Elf_Scn* handle = elf_getscn(owner.elf.get(), 1);
  const bool by_name = has_gnu_compression(section);
  const int status = by_name ? elf_compress_gnu(handle, 0, 0) : elf_compress(handle, 0, 0);
  const Elf_Data* data = status < 0 ? nullptr : elf_getdata(handle, nullptr);
  if (data == nullptr) {
    throw FormatError("cannot decompress " + section.name + ": " + elf_errmsg(-1));
  }
  if (by_name) section.name.erase(1, 1);
  section.header.sh_flags = 0;
  section.bytes = {static_cast<const char*>(data->d_buf), data->d_size};
}

}  // namespace

std::string decompressed_debug_image(const ElfFile& elf, unsigned jobs) {
  if (std::none_of(elf.sections.begin(), elf.sections.end(), is_compressed)) return {};
  std::vector<Section> sections;
  for (const std::string_view name : kNeededSections) {
    const Section* section = elf.section(name);
    if (section == nullptr) section = elf.section(".z" + std::string{name.substr(1)});
    if (section != nullptr) sections.push_back(*section);
  }
  std::vector<Decompressed> owners(sections.size());
  parallel_for(sections.size(), jobs, [&](std::size_t index, unsigned) {
    if (is_compressed(sections[index])) decompress(elf, sections[index], owners[index]);
  });
  return pack(elf, sections);
}

}  // namespace culprit::hpcstruct
