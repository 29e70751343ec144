#include "hpcview/query/walk.h"

#include <algorithm>
#include <cmath>

namespace culprit::query {
namespace {

// The budget of a bottom-up view, in steps from a frame to its caller: some seconds of work, or
// for the largest trees a few levels.
constexpr std::uint64_t kFreeSteps = 500'000;
constexpr std::uint64_t kStepsPerFrame = 8;

struct Pending {
  Row row;
  Position position;
};

bool is_too_small(const Costs& costs, const Pruning& pruning, const Row& row) {
  return std::abs(row.cost(pruning.key)) < pruning.least_share * std::abs(costs.total());
}

// How many levels each frame would occupy: one for itself, and one for each caller.
std::vector<std::uint32_t> levels_by_context(const Tree& tree) {
  std::vector<std::uint32_t> levels(tree.size());
  for (std::uint32_t context = Tree::kRoot + 1; context < tree.size(); ++context) {
    if (tree.is_frame(context)) levels[context] = levels[tree.caller(context)] + 1;
  }
  return levels;
}

}  // namespace

Pruned walk(const Costs& costs, View view, const Pruning& pruning,
            const std::function<void(const Row&, const Position&)>& visit) {
  Pruned pruned;
  std::vector<Pending> stack;
  const auto push = [&](std::vector<Row> rows, Position position) {
    pruned.too_small +=
        std::erase_if(rows, [&](const Row& row) { return is_too_small(costs, pruning, row); });
    if (position.depth >= pruning.levels) {
      pruned.too_deep += rows.size();
      rows.clear();
    }
    sort_rows(rows, pruning.key);
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
      position.is_last_sibling = row == rows.rbegin();
      stack.push_back({std::move(*row), position});
    }
    return rows.size();
  };
  push(top_rows(costs, view), {});
  for (std::uint64_t index = 0; !stack.empty(); ++index) {
    Pending next = std::move(stack.back());
    stack.pop_back();
    next.position.index = index;
    next.position.children = push(rows_below(costs, view, next.row),
                                  {.parent = index, .depth = next.position.depth + 1});
    visit(next.row, next.position);
  }
  return pruned;
}

std::uint32_t affordable_bottom_up_levels(const Costs& costs, const Pruning& pruning) {
  const std::vector<std::uint32_t> levels = levels_by_context(costs.tree());
  std::vector<std::uint64_t> frames_ending_at(*std::max_element(levels.begin(), levels.end()) + 1);
  std::uint64_t frames = 0;
  for (const Row& row : top_rows(costs, View::BottomUp)) {
    if (is_too_small(costs, pruning, row)) continue;
    for (const Member& member : row.members) ++frames_ending_at[levels[member.context]];
    frames += row.members.size();
  }
  std::uint64_t steps_left = std::max(kFreeSteps, kStepsPerFrame * frames);
  for (std::uint32_t level = 1; frames > 0; ++level) {
    if (frames > steps_left) return level - 1;
    steps_left -= frames;
    frames -= frames_ending_at[level];
  }
  return kNone;
}

}  // namespace culprit::query
