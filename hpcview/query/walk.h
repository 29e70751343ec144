// Goes through a view from top to bottom, leaving out what is too small or too deep.
#pragma once

#include <functional>
#include <optional>

#include "hpcview/query/views.h"

namespace culprit::query {

struct Pruning {
  Cost key = Cost::Inclusive;    // orders the siblings, and is held against `least_share`
  double least_share = 0;        // of the total
  std::uint32_t levels = kNone;  // rows at this depth and below are left out
};

struct Position {
  std::uint64_t index = 0;  // rows count from 0, as they are visited
  std::optional<std::uint64_t> parent;
  std::uint32_t depth = 0;
  bool is_last_sibling = false;
  std::size_t children = 0;  // that will be visited
};

// Rows that were left out although their parent was visited.
struct Pruned {
  std::uint64_t too_small = 0;
  std::uint64_t too_deep = 0;
};

// Visits parents before their children. Depth costs no stack.
Pruned walk(const Costs& costs, View view, const Pruning& pruning,
            const std::function<void(const Row&, const Position&)>& visit);

// Each frame has a row for each of its callers, so a whole bottom-up view can be quadratic in the
// depth of the paths. This is the most levels that keep it in proportion to the tree; kNone if all
// do, as in all but enormous or enormously deep profiles.
std::uint32_t affordable_bottom_up_levels(const Costs& costs, const Pruning& pruning);

}  // namespace culprit::query
