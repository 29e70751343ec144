#include "hpcstruct/dwarf/debug_info.h"

#include "common/base/bytes.h"
#include "common/structure/ranges.h"
#include "hpcstruct/dwarf/debug_image.h"
#include "hpcstruct/dwarf/entries.h"

namespace culprit::hpcstruct {

// The units are asked themselves, as Clang writes no .debug_aranges.
DebugInfo::DebugInfo(const ElfFile& elf, unsigned jobs)
    : elf_{elf}, decompressed_{decompressed_debug_image(elf, jobs)} {
  const DwarfHandle handle = open_handle();
  Dwarf* dwarf = handle.dwarf.get();
  Dwarf_Off next = 0;
  for (Dwarf_Off offset = 0; !damaged_; offset = next) {
    std::size_t header_bytes = 0;
    const int status = dwarf_nextcu(dwarf, offset, &next, &header_bytes, nullptr, nullptr, nullptr);
    if (status > 0) break;
    Dwarf_Die unit;
    damaged_ = status < 0 || next <= offset ||
               dwarf_offdie(dwarf, offset + header_bytes, &unit) == nullptr ||
               dwarf_tag(&unit) == 0;
    if (damaged_) break;
    for_each_range(unit, [&](AddressRange r) { units_.push_back({r, offset + header_bytes}); });
  }
  make_disjoint(units_);
}

DwarfHandle DebugInfo::open_handle() const {
  ElfHandle elf = open_elf_handle(decompressed_.empty() ? elf_.bytes : decompressed_);
  Dwarf* dwarf = elf ? dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr) : nullptr;
  if (dwarf == nullptr) throw FormatError(elf ? dwarf_errmsg(-1) : elf_errmsg(-1));
  return {std::move(elf), {dwarf, dwarf_end}};
}

std::optional<Dwarf_Off> DebugInfo::unit_at(std::uint64_t address) const {
  const UnitRange* unit = structure::find_range(units_, address);
  if (unit == nullptr) return std::nullopt;
  return unit->offset;
}

}  // namespace culprit::hpcstruct
