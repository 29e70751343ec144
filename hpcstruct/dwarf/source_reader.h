// Reads the lines and the inlined calls of one function after another.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "hpcstruct/dwarf/debug_info.h"
#include "hpcstruct/dwarf/definitions.h"
#include "hpcstruct/dwarf/source_map.h"
#include "hpcstruct/dwarf/source_paths.h"
#include "hpcstruct/dwarf/unit.h"

namespace culprit::hpcstruct {

struct DebugTrouble {
  bool damaged = false;
  bool lacks_split_file = false;
};

// For one thread. It reads only the compilation units that it is asked about.
class SourceReader {
 public:
  explicit SourceReader(const DebugInfo& info) : info_{info}, handle_{info.open_handle()} {}

  // The result's names live as long as the reader, and its file numbers index `paths`.
  SourceMap read(std::uint64_t entry, const std::vector<AddressRange>& ranges);

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_.paths(); }
  [[nodiscard]] DebugTrouble trouble() const { return trouble_; }

 private:
  // From each address on, up to the next one, the innermost body.
  using BodyStarts = std::map<std::uint64_t, std::uint32_t>;

  Unit* unit_at(std::uint64_t address);
  Body body_of(Dwarf_Die& entry);
  void read_calls(Dwarf_Die& parent, std::uint32_t body, unsigned depth, SourceMap& map,
                  BodyStarts& starts);

  const DebugInfo& info_;
  DwarfHandle handle_;
  SourcePaths paths_;
  std::unordered_map<Dwarf_Off, Unit> units_;
  Definitions definitions_{paths_};
  DebugTrouble trouble_;
};

}  // namespace culprit::hpcstruct
