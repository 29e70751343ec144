// A function's loops in terms of addresses, with the instructions that tell where each came from.
#pragma once

#include <cstdint>
#include <vector>

#include "hpcstruct/cfg/flow_graph.h"
#include "hpcstruct/elf/memory.h"
#include "hpcstruct/loops/havlak.h"

namespace culprit::hpcstruct {

// Only the tangled flow of a parser or an interpreter nests deeper. Such loops join their parent.
inline constexpr unsigned kDeepestLoop = 64;

struct MachineLoop {
  std::uint64_t header = 0;
  std::uint32_t parent = kNoLoop;
  std::vector<std::uint64_t> tests;      // the conditional branches that leave or repeat it
  std::vector<std::uint64_t> landmarks;  // its conditional branches and calls, outside inner loops
};

struct LoopRange {
  AddressRange range;
  std::uint32_t loop = kNoLoop;  // the innermost
};

struct MachineLoops {
  std::vector<MachineLoop> loops;  // a loop comes before its parent
  std::vector<LoopRange> ranges;   // ascending; only the code that is in a loop
};

MachineLoops find_machine_loops(const FlowGraph& graph);

}  // namespace culprit::hpcstruct
