// A function's basic blocks, and the ways from one to another.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "hpcstruct/decode/instruction.h"

namespace culprit::hpcstruct {

// For each node, its successors.
using Graph = std::vector<std::vector<std::uint32_t>>;

struct FlowGraph {
  std::vector<std::span<const Instruction>> blocks;  // ascending; none is empty
  Graph successors;
  std::uint32_t entry = 0;
};

// What cannot be told from one instruction alone.
struct FlowOracle {
  std::function<bool(const Instruction& call)> may_return;
  std::function<std::vector<std::uint64_t>(std::size_t position)> jump_targets;
};

// `code` is ascending and not empty. A jump out of it is a tail call, and makes no edge.
FlowGraph build_flow_graph(std::span<const Instruction> code, std::uint64_t entry,
                           const FlowOracle& oracle);

// A quick test: false means that the flow graph has no cycle.
bool may_have_cycle(std::span<const Instruction> code);

}  // namespace culprit::hpcstruct
