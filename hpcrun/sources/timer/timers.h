// CPUTIME and REALTIME: a POSIX timer for each event on each thread, signalling that thread.
//
// A sample weighs the periods that really passed since the last one, in microseconds. So totals
// stay right when signals are late or merged: CPU timers are served only at the kernel's tick, and
// a thread may be off the processor or have our signal held back.
//
// Each timer starts at a random point of its period, so that a thread shorter than a period is
// sampled with just the right chance. Each kind needs more; see cpu_time.h and real_time.h.
//
// Once a GPU or MPI is in use, blame needs each thread's samples with their times: those of
// REALTIME if it was chosen, otherwise of CPUTIME. A thread that calls either can also keep others
// waiting by sleeping, so without REALTIME it gets a wall-clock timer of its own, the blame clock.
#pragma once

#include <csignal>
#include <span>

#include "hpcrun/core/thread_state.h"
#include "hpcrun/sources/event_set.h"
#include "hpcrun/sources/signal.h"
#include "hpcrun/sources/timer/interruptions.h"

namespace culprit::timer {

// Before any timer of a process starts. `events` stays in place.
void configure(std::span<const protocol::Event> events, std::uint64_t tick_ns);

// On the thread itself, with signals blocked.
void start(core::ThreadState& thread);
void stop(core::ThreadState& thread);
// Likewise: places the time that is still waiting for a sample.
void settle(core::ThreadState& thread);
// Likewise, around an exec.
void suspend(core::ThreadState& thread);
void resume(core::ThreadState& thread);

// On the thread itself, outside its handler: it calls a GPU.
void start_blame_clock(core::ThreadState& thread);
inline void follow_by_wall_clock(core::ThreadState& thread) {
  if (!thread.life.calls_gpu.load(std::memory_order_relaxed)) start_blame_clock(thread);
}

// Likewise: it calls MPI. Its wall clocks fire at whole periods of CLOCK_REALTIME from now on, as
// those of all other ranks do, so that each tick shows the whole job at one instant.
void follow_in_step(core::ThreadState& thread);

// Outside the handler: from now on, samples are kept with their times as if a GPU were in use.
void keep_instants();

// On the thread itself: takes the samples that fell due while it was entering such a call.
void take_put_off_samples(core::ThreadState& thread);

// Whether one of our POSIX timers has sent this.
bool is_notice(const siginfo_t& info);

// In the handler, for any signal of ours: which timers are due, and then their samples.
sources::EventSet account(core::ThreadState& thread, const siginfo_t& info,
                          const ucontext_t& context);
void take_samples(core::ThreadState& thread, sources::EventSet due, const ucontext_t& context,
                  std::uint64_t now_ns);

// Outside the handler, which may not run for long if all threads sleep.
void drain_if_due();

// Gives threads that sleep in a held call their REALTIME so far, as they may never wake.
void sample_sleepers();

// A handler of the program starts on this thread. If it interrupts a held call, the call gets its
// time so far, and is not taken to be under way any longer.
void interrupt_hold(core::ThreadState& thread);

}  // namespace culprit::timer
