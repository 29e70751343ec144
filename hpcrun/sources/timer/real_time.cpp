#include "hpcrun/sources/timer/real_time.h"

#include <algorithm>

#include "hpcrun/sources/timer/posix_timer.h"

namespace culprit::timer {
namespace {

using namespace core;

std::span<const protocol::Event> events;
std::uint64_t blame_period_us = 0;
std::uint64_t processors = 1;
std::atomic<std::uint64_t> real_time_clocks = 0;
std::atomic<std::uint64_t> blame_clocks = 0;

std::uint64_t period_us(std::uint32_t event) {
  return event == kBlameClock ? blame_period_us : events[event].period;
}

std::uint64_t period_ns(std::uint32_t event) { return period_us(event) * 1000; }

std::atomic<std::uint64_t>& clocks_like(std::uint32_t event) {
  return event == kBlameClock ? blame_clocks : real_time_clocks;
}

std::uint64_t count_processors() {
  std::uint64_t allowed[64] = {};
  system_call(SYS_sched_getaffinity, 0, sizeof allowed, allowed);
  std::uint64_t count = 0;
  for (std::uint64_t word : allowed) {
    for (; word != 0; word &= word - 1) ++count;
  }
  return std::max<std::uint64_t>(count, 1);
}

std::uint64_t stride_for(std::uint32_t event) {
  // Waking a thread costs up to 30 microseconds, so this takes about a tenth of a processor. A few
  // threads always get the rate that was asked for.
  constexpr std::uint64_t kLeastSpacingUs = 250;
  constexpr std::uint64_t kFewThreads = 4;
  const std::uint64_t affordable =
      processors * std::max(kFewThreads, period_us(event) / kLeastSpacingUs);
  return std::max<std::uint64_t>(1, (clocks_like(event) + affordable - 1) / affordable);
}

void arm_real_time(std::uint32_t event, SourceState& source) {
  source.stride = stride_for(event);
  const std::uint64_t first_ns = source.accounted_ns + (source.stride - 1) * period_ns(event);
  arm(source.handle, TIMER_ABSTIME, first_ns, source.stride * period_ns(event));
}

// CLOCK_REALTIME less CLOCK_MONOTONIC. A reading that was interrupted comes out too large.
std::uint64_t unix_offset_ns() {
  std::uint64_t least = UINT64_MAX;
  for (int i = 0; i < 4; ++i) {
    const std::uint64_t before_ns = monotonic_ns();
    least = std::min(least, clock_ns(CLOCK_REALTIME) - before_ns);
  }
  return least;
}

// The one that serves blame.
std::uint32_t wall_clock() {
  const auto chosen =
      std::ranges::find(events, protocol::EventKind::RealTime, &protocol::Event::kind);
  return chosen != events.end() ? static_cast<std::uint32_t>(chosen - events.begin()) : kBlameClock;
}

}  // namespace

void configure_real_time(std::span<const protocol::Event> chosen) {
  events = chosen;
  const auto first = std::ranges::find_if(events, can_serve_blame);
  blame_period_us = first != events.end() ? first->period : protocol::kDefaultPeriodUs;
  processors = count_processors();
  real_time_clocks = blame_clocks = 0;
}

bool is_real_time(std::uint32_t event) {
  return event == kBlameClock || events[event].kind == protocol::EventKind::RealTime;
}

void start_real_time(std::uint32_t event, ThreadLife& life, std::uint64_t from_ns) {
  SourceState& source = life.sources[event];
  ++clocks_like(event);
  source.accounted_ns = from_ns + random_part_of(period_ns(event), life.tid);
  arm_real_time(event, source);
}

void stop_real_time(std::uint32_t event) { --clocks_like(event); }

Expiries count_real_time(SourceState& source, Sample& sample) {
  const std::uint32_t event = sample.event;
  // `accounted_ns` is the next expiry.
  Expiries due{sample.time_ns, sample.time_ns};
  if (sample.time_ns >= source.accounted_ns) {
    const std::uint64_t periods = (sample.time_ns - source.accounted_ns) / period_ns(event) + 1;
    due.last_ns = source.accounted_ns + (periods - 1) * period_ns(event);
    due.first_ns =
        std::min(source.accounted_ns + (source.stride - 1) * period_ns(event), due.last_ns);
    source.accounted_ns += periods * period_ns(event);
    source.unplaced_weight += periods * period_us(event);
  }
  sample.periods = source.unplaced_weight / period_us(event);
  return due;
}

void adjust_stride(std::uint32_t event, SourceState& source) {
  if (source.stride != stride_for(event)) arm_real_time(event, source);
}

void put_in_step(std::uint32_t event, SourceState& source) {
  // To the nearest whole period, so that on average no time is gained or lost.
  source.accounted_ns += period_ns(event) / 2;
  source.accounted_ns -= (source.accounted_ns + unix_offset_ns()) % period_ns(event);
  arm_real_time(event, source);
}

std::uint64_t wall_clock_period_us() { return period_us(wall_clock()); }

std::uint64_t wall_clock_tick_after(const ThreadState& thread, std::uint64_t time_ns) {
  const std::uint32_t event = wall_clock();
  const std::uint64_t next_ns =
      __atomic_load_n(&thread.life.sources[event].accounted_ns, __ATOMIC_RELAXED);
  return next_ns <= time_ns ? time_ns : time_ns + 1 + (next_ns - time_ns - 1) % period_ns(event);
}

}  // namespace culprit::timer
