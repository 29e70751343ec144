#include "hpcstruct/cfg/flow_graph.h"

#include <algorithm>

namespace culprit::hpcstruct {
namespace {

// All positions are those of instructions.
struct Transfers {
  std::vector<std::pair<std::size_t, std::size_t>> jumps;  // from, to
  std::vector<bool> continues;                             // to the next one
  std::vector<bool> starts_block;
};

bool has_direct_target(const Instruction& instruction) {
  return instruction.flow == Flow::Branch || instruction.flow == Flow::Jump;
}

Transfers find_transfers(std::span<const Instruction> code, const FlowOracle& oracle) {
  Transfers result{.continues = std::vector<bool>(code.size()),
                   .starts_block = std::vector<bool>(code.size() + 1)};
  // A target inside an instruction is a jump over a prefix, as in "je 1f; lock; 1: cmpxchg".
  const auto add_jump = [&](std::size_t from, std::uint64_t target) {
    const auto to = instruction_at(code, target);
    if (!to) return;
    result.jumps.emplace_back(from, *to);
    result.starts_block[*to] = true;
  };
  for (std::size_t at = 0; at < code.size(); ++at) {
    const Instruction& instruction = code[at];
    if (has_direct_target(instruction)) add_jump(at, instruction.target);
    if (instruction.flow == Flow::ComputedJump) {
      for (const std::uint64_t target : oracle.jump_targets(at)) add_jump(at, target);
    }
    const bool continues = instruction.may_continue() && at + 1 < code.size() &&
                           code[at + 1].address == instruction.end() &&
                           (!instruction.is_call() || oracle.may_return(instruction));
    result.continues[at] = continues;
    if (!continues || instruction.flow == Flow::Branch) result.starts_block[at + 1] = true;
  }
  return result;
}

}  // namespace

FlowGraph build_flow_graph(std::span<const Instruction> code, std::uint64_t entry,
                           const FlowOracle& oracle) {
  Transfers transfers = find_transfers(code, oracle);
  const std::size_t entry_position = instruction_at(code, entry).value_or(0);
  transfers.starts_block[entry_position] = true;

  FlowGraph graph;
  std::vector<std::uint32_t> block_of(code.size());
  for (std::size_t at = 0, first = 0; at < code.size(); ++at) {
    const auto block = static_cast<std::uint32_t>(graph.blocks.size());
    block_of[at] = block;
    if (!transfers.starts_block[at + 1]) continue;
    graph.blocks.push_back(code.subspan(first, at + 1 - first));
    graph.successors.emplace_back();
    if (transfers.continues[at]) graph.successors.back().push_back(block + 1);
    first = at + 1;
  }
  for (const auto& [from, to] : transfers.jumps) {
    graph.successors[block_of[from]].push_back(block_of[to]);
  }
  graph.entry = block_of[entry_position];
  return graph;
}

bool may_have_cycle(std::span<const Instruction> code) {
  return std::any_of(code.begin(), code.end(), [&](const Instruction& instruction) {
    return instruction.flow == Flow::ComputedJump ||
           (has_direct_target(instruction) && instruction.target <= instruction.address &&
            instruction.target >= code.front().address);
  });
}

}  // namespace culprit::hpcstruct
