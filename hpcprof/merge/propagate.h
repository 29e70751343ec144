// From what was measured at each context of one profile to its values in all four scopes.
#pragma once

#include <span>
#include <vector>

#include "common/database/metadata.h"

namespace culprit::hpcprof {

// Several may name the same context and metric.
struct Measured {
  std::uint32_t context = 0;
  std::uint32_t metric = 0;
  std::uint64_t weight = 0;
};

// Weights are added as whole numbers, and only then divided by their metric's `weights_per_unit`,
// so no rounding builds up. The result is in the order that the database's writer wants.
std::vector<database::Value> propagate(std::span<const Measured> measured,
                                       std::span<const database::Context> contexts,
                                       std::span<const double> weights_per_unit);

}  // namespace culprit::hpcprof
