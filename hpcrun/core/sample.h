// Turns a thread's stack into a sample in its tree. The caller holds the thread's `recording` flag.
#pragma once

#include "hpcrun/core/thread_state.h"
#include "hpcrun/core/unwind/libunwind_walker.h"

namespace culprit::core {

// Its weight is the source's `unplaced_weight`, which stays if the sample is put off.
struct Sample {
  std::uint32_t event = 0;
  std::uint64_t time_ns = 0;
  std::uint64_t periods = 1;  // how many timer expiries it stands for, if it was held back
};

void trace_samples();
void use_second_unwinder(SecondUnwinder unwinder);

// On the thread itself, in its signal handler.
void sample_interrupted(ThreadState& thread, const Sample& sample, const ucontext_t& context);

// From another thread. Does nothing unless `thread` stays inside a held call throughout.
void sample_held(ThreadState& thread, const Sample& sample);

}  // namespace culprit::core
