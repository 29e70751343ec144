// The code that takes much longer on some ranks or threads than on others.
#pragma once

#include <vector>

#include "hpcview/query/peers.h"

namespace culprit::query {

struct Imbalance {
  Row row;
  Spread spread;
  bool is_wait = false;  // in MPI or OpenMP: the peer with the most of it is the one held up

  // What the slowest peer would save if the cost were shared evenly.
  [[nodiscard]] double excess() const { return spread.max - spread.mean; }
};

// Whether sampling alone would seldom put the largest of `peers` equal costs so far above their
// mean. `sample_weight` is the cost that one sample stands for; 0 for exact measurements.
bool exceeds_noise(const Spread& spread, std::size_t peers, double sample_weight);

// At most `count` of them, by excess, but waits come last and may get only one place. Over ranks
// these are contexts with their inclusive cost, none below another. Threads reach the same code by
// different paths, so over threads they are functions with their exclusive cost.
std::vector<Imbalance> most_uneven(const Costs& costs, Peers& peers, double sample_weight,
                                   std::size_t count);

}  // namespace culprit::query
