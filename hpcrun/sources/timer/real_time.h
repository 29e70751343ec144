// When the wall clocks fire: those of REALTIME, and the blame clock.
//
// They wake blocked threads too. With far more threads than processors, that would leave the
// program no time, so all of them then fire only at every nth period: their stride.
#pragma once

#include <span>

#include "hpcrun/core/sample.h"
#include "hpcrun/core/thread_state.h"
#include "hpcrun/sources/event_set.h"
#include "hpcrun/sources/timer/off_processor.h"

namespace culprit::timer {

// A perf clock is a timer too, but only CPUTIME and REALTIME have their weights in microseconds.
inline bool can_serve_blame(const protocol::Event& event) {
  return event.is_timer() && (event.flags & record::kEventIsNanoseconds) == 0;
}

// `events` stays in place.
void configure_real_time(std::span<const protocol::Event> events);
bool is_real_time(std::uint32_t event);

// After the timer is created, and after it is deleted.
void start_real_time(std::uint32_t event, core::ThreadLife& life, std::uint64_t from_ns);
void stop_real_time(std::uint32_t event);

// Adds to the source's unplaced weight, and says in the sample how many periods that now makes.
Expiries count_real_time(core::SourceState& source, core::Sample& sample);
void adjust_stride(std::uint32_t event, core::SourceState& source);

// The timer fires at whole periods of CLOCK_REALTIME from now on.
void put_in_step(std::uint32_t event, core::SourceState& source);

// Of the wall clock that serves blame.
std::uint64_t wall_clock_period_us();
// When its first tick after a past time fell due. For any thread.
std::uint64_t wall_clock_tick_after(const core::ThreadState& thread, std::uint64_t time_ns);

}  // namespace culprit::timer
