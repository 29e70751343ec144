// The table is a run of entries. A frame description (FDE) starts with the range of its code, in
// an encoding that the common entry (CIE) it refers to names under the letter 'R'. libdw splits
// the entries, but offers no way to list their ranges.
#include "hpcstruct/elf/unwind_ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <unordered_map>

#include "common/base/bytes.h"

namespace culprit::hpcstruct {
namespace {

constexpr std::uint8_t kFormatBits = 0x0f;

std::string_view view(const std::uint8_t* start, std::size_t size) {
  return {reinterpret_cast<const char*>(start), size};
}

std::uint64_t take_number(ByteReader& in, std::uint8_t encoding) {
  switch (encoding & kFormatBits) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return in.fixed<std::uint64_t>();
    case DW_EH_PE_udata4:
      return in.fixed<std::uint32_t>();
    case DW_EH_PE_sdata4:
      return in.fixed<std::int32_t>();
    case DW_EH_PE_udata2:
      return in.fixed<std::uint16_t>();
    case DW_EH_PE_sdata2:
      return in.fixed<std::int16_t>();
    case DW_EH_PE_uleb128:
      return in.varint();
    default:
      throw FormatError("unknown encoding of an address");
  }
}

std::uint8_t address_encoding(const Dwarf_CIE& common) {
  const std::string_view letters = common.augmentation;
  if (!letters.starts_with('z')) return DW_EH_PE_absptr;
  ByteReader in{view(common.augmentation_data, common.augmentation_data_size)};
  for (const char letter : letters) {
    if (letter == 'R') return in.fixed<std::uint8_t>();
    if (letter == 'L') in.take(1);
    if (letter == 'P') take_number(in, in.fixed<std::uint8_t>());
  }
  return DW_EH_PE_absptr;
}

AddressRange range_of(std::string_view fields, std::uint64_t fields_address,
                      std::uint8_t encoding) {
  const int base = encoding & ~kFormatBits;
  if (base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel) throw FormatError("unknown base");
  ByteReader in{fields};
  const std::uint64_t first =
      take_number(in, encoding) + (base == DW_EH_PE_pcrel ? fields_address : 0);
  return {first, first + take_number(in, encoding)};
}

}  // namespace

UnwindRanges read_unwind_ranges(std::string_view table, std::uint64_t address) {
  constexpr unsigned char kIdentity[EI_NIDENT] = {ELFMAG0, ELFMAG1,    ELFMAG2,
                                                  ELFMAG3, ELFCLASS64, ELFDATA2LSB};
  Elf_Data data{.d_buf = const_cast<char*>(table.data()), .d_size = table.size()};
  std::unordered_map<Dwarf_Off, std::uint8_t> encodings;
  UnwindRanges result;
  for (Dwarf_Off offset = 0, next = 0; offset < table.size(); offset = next) {
    Dwarf_CFI_Entry entry;
    const int status = dwarf_next_cfi(kIdentity, &data, true, offset, &next, &entry);
    result.damaged |= status < 0;
    if (status > 0 || next <= offset) break;
    if (status < 0) continue;
    try {
      if (dwarf_cfi_cie_p(&entry)) {
        encodings[offset] = address_encoding(entry.cie);
        continue;
      }
      const auto encoding = encodings.find(entry.fde.CIE_pointer);
      if (encoding == encodings.end()) throw FormatError("no common entry");
      const std::string_view fields = view(entry.fde.start, entry.fde.end - entry.fde.start);
      const AddressRange range =
          range_of(fields, address + (fields.data() - table.data()), encoding->second);
      if (range.first < range.past_last) result.ranges.push_back(range);
    } catch (const FormatError&) {
      result.damaged = true;
    }
  }
  return result;
}

}  // namespace culprit::hpcstruct
