// Which statement of the source each machine loop came from.
#pragma once

#include <cstdint>
#include <vector>

#include "hpcstruct/dwarf/source_map.h"
#include "hpcstruct/loops/machine_loops.h"

namespace culprit::hpcstruct {

// A run of code that has one source position and one innermost loop.
struct Fragment {
  SourceRange code;
  std::uint32_t loop = kNoLoop;
};

// Ascending; together they are exactly the function's code.
std::vector<Fragment> split_into_fragments(const SourceMap& map, const MachineLoops& loops);

struct LoopPlace {
  std::uint32_t body = 0;  // the one whose text has the loop; within that of the parent loop
  SourceLine source;
  std::uint32_t column = 0;
  bool operator==(const LoopPlace&) const = default;
};

// One for each of `loops.loops`.
std::vector<LoopPlace> place_loops(const SourceMap& map, const MachineLoops& loops,
                                   const std::vector<Fragment>& fragments);

}  // namespace culprit::hpcstruct
