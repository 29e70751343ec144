// The name of a function and its place in the source, from its debug information.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "hpcstruct/dwarf/source_map.h"
#include "hpcstruct/dwarf/source_paths.h"

namespace culprit::hpcstruct {

struct Definition {
  std::string name;
  SourceLine source;
  std::uint32_t column = 0;
};

// For one Dwarf handle.
class Definitions {
 public:
  explicit Definitions(SourcePaths& paths) : paths_{paths} {}

  // `entry` is a function or an inlined call. The result lives as long as this object.
  const Definition& of(Dwarf_Die entry, unsigned depth = 0);

 private:
  Definition read(Dwarf_Die& function, unsigned depth);
  Definition position_of(Dwarf_Die& entry);
  std::string closure_name(Dwarf_Die& closure, unsigned depth);
  std::string qualifier(Dwarf_Die scope, unsigned depth);
  unsigned closures_before(Dwarf_Die& closure, Dwarf_Die& scope, unsigned depth);
  std::optional<Dwarf_Die> scope_of(Dwarf_Die& entry);
  const std::vector<Dwarf_Die>& children_of(Dwarf_Die& parent);

  SourcePaths& paths_;
  // Both are by the entry's place in memory.
  std::unordered_map<const void*, Definition> definitions_;
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
};

}  // namespace culprit::hpcstruct
