// A parallel loop over independent items. Callers keep results by index and merge them in that
// order, so that output is the same at any number of threads.
#pragma once

#include <cstddef>
#include <functional>

namespace culprit {

// More threads than any node has cores; the limit of every -j option.
inline constexpr unsigned kMostJobs = 4096;

// The processors that this process may use, but at most 16: login nodes are shared.
unsigned default_jobs();

// Calls `body(index, worker)` for each index below `count`, on at most `jobs` threads. Calls with
// the same `worker` (below `jobs`) never overlap. After a failure no further item is begun, and
// the exception of the lowest index is rethrown.
void parallel_for(std::size_t count, unsigned jobs,
                  const std::function<void(std::size_t index, unsigned worker)>& body);

}  // namespace culprit
