// Where most of the cost is.
#pragma once

#include <vector>

#include "hpcview/query/views.h"

namespace culprit::query {

// Rows of the CallTree from an entry point down, each the costliest child of the one before. It
// ends where a row keeps more to itself than any child has.
std::vector<Row> hot_path(const Costs& costs);

// At most `count` rows of the flat view, by exclusive cost.
std::vector<Row> top_functions(const Costs& costs, std::size_t count);

struct HotLoop {
  Row row;
  // Of the loop's body with the code inlined into it, but without inner loops and real calls.
  // Unlike inclusive or exclusive cost, it singles out one loop of a nest.
  double own = 0;
};

// At most `count` loops, each over all its contexts, by own cost.
std::vector<HotLoop> top_loops(const Costs& costs, std::size_t count);

}  // namespace culprit::query
