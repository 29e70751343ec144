// Which steps of a long path to show in a few lines.
#pragma once

#include <cstddef>
#include <vector>

namespace culprit::report {

// The indices to keep, ascending. Each run of omitted steps takes a line too, and none is a single
// step. The first step and the last ones are always kept, then those of the highest `interest`.
// `lines` is at least 8.
std::vector<std::size_t> steps_to_show(const std::vector<double>& interest, std::size_t lines);

}  // namespace culprit::report
