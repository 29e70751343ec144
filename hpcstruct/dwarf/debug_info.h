// The part of a binary's DWARF that threads share: its bytes, and which unit has which code.
#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hpcstruct/elf/elf_file.h"

namespace culprit::hpcstruct {

// libdw fills its tables as it is asked, without locks, so each thread needs its own handle.
struct DwarfHandle {
  ElfHandle elf;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf;
};

class DebugInfo {
 public:
  // `elf` must outlive the object. Throws FormatError.
  DebugInfo(const ElfFile& elf, unsigned jobs);

  [[nodiscard]] DwarfHandle open_handle() const;
  // The offset of the entry of the compilation unit that has `address`.
  [[nodiscard]] std::optional<Dwarf_Off> unit_at(std::uint64_t address) const;
  [[nodiscard]] bool is_damaged() const { return damaged_; }  // some units could not be listed

 private:
  struct UnitRange {
    AddressRange range;
    Dwarf_Off offset = 0;
  };

  const ElfFile& elf_;
  std::string decompressed_;
  std::vector<UnitRange> units_;
  bool damaged_ = false;
};

}  // namespace culprit::hpcstruct
