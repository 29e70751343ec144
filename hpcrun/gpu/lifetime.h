// From when until when a process's GPU work is recorded.
#pragma once

#include <atomic>

#include "hpcrun/core/gpu/state.h"
#include "hpcrun/gpu/recorder.h"

namespace culprit::gpu {

// Why some of it is not: kept in the log, and said once in the run.
void report_problem(const char* text);

// A GPU's runtime does not survive a fork, and what a child might flush would be its parent's.
void stop_in_child_of_fork();

inline constinit std::atomic<bool> is_stopped = false;
inline bool is_recording() { return !is_stopped.load(std::memory_order_relaxed); }

// On a thread that is not measured, or in the child of a fork.
void note_unrecorded_call();

// A back end that launches after it has finished, in a late destructor, is finished no longer.
inline void note_launch(record::Correlation correlation) {
  const std::uint64_t bit = record::bit_of(record::backend_of(correlation));
  std::atomic<std::uint64_t>& finished = core::gpu_state.finished;
  if ((finished.load(std::memory_order_relaxed) & bit) != 0) finished &= ~bit;
}

}  // namespace culprit::gpu
