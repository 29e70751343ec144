#include "hpcrun/sources/timer/timers.h"

#include <utility>

#include "hpcrun/core/flag_lock.h"
#include "hpcrun/core/instants.h"
#include "hpcrun/core/log/process_log.h"
#include "hpcrun/core/message.h"
#include "hpcrun/core/pause.h"
#include "hpcrun/core/sample.h"
#include "hpcrun/sources/timer/cpu_time.h"
#include "hpcrun/sources/timer/off_processor.h"
#include "hpcrun/sources/timer/posix_timer.h"
#include "hpcrun/sources/timer/real_time.h"

namespace culprit::timer {
namespace {

using namespace core;
using sources::EventSet;
using sources::for_each_event;
using sources::set_of;

// Without any timer, one that takes no samples sees to it that the log is written.
constexpr std::uint32_t kHeartbeat = kBlameClock + 1;
constexpr std::uint64_t kHeartbeatNs = 1'000'000'000;
thread_local int heartbeat = -1;

std::span<const protocol::Event> events;
EventSet timers = 0;  // the user's
EventSet user_clocks = 0;
bool has_real_time = false;
std::atomic<bool> failure_reported = false;

bool serves_blame(std::uint32_t event, const ThreadLife& life) {
  return needs_instants() &&
         (is_real_time(event) || (can_serve_blame(events[event]) && !has_real_time &&
                                  life.sources[kBlameClock].handle < 0));
}

bool create(std::uint32_t event, ThreadLife& life) {
  SourceState& source = life.sources[event];
  const clockid_t clock = is_real_time(event) ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
  const long result = create_timer(clock, event, life.tid, source.handle);
  if (result == 0) return true;
  source.handle = -1;
  source.counter.error = static_cast<std::uint32_t>(-result);
  if (!failure_reported.exchange(true)) {
    say_once_in_run("timer",
                    {"cannot create a timer: ", error_text(result), "; some threads go unsampled"});
  }
  return false;
}

// Says in the sample how many periods are due, and what blame needs.
void account_real_time(ThreadState& thread, Sample& sample, const ucontext_t* context) {
  const Expiries due = count_real_time(thread.life.sources[sample.event], sample);
  if (sample.periods == 0 || !serves_blame(sample.event, thread.life)) return;
  judge_instant(thread, due, context, sample);
  if (!thread.life.calls_gpu) return;
  std::uint64_t none = 0;
  first_new_instant_ns.compare_exchange_strong(none,
                                               sample.blame.time_ns - 1000 * sample.blame.held_us);
}

// Without a context, the thread is in a call to a GPU's runtime.
void take_sample(ThreadState& thread, std::uint32_t event, const ucontext_t* context,
                 std::uint64_t now_ns) {
  SourceState& source = thread.life.sources[event];
  Sample sample{.event = event, .time_ns = now_ns};
  source.last_node = 0;
  if (thread.life.gpu_call.is_entering.load(std::memory_order_relaxed)) {
    source.is_put_off = thread.life.gpu_call.has_put_off = true;
    return;
  }
  // Another thread touches only a wall clock's source, and only with the flag.
  const FlagLock recording{thread.recording, FlagLock::kTry};
  if (!recording) return source.lose(record::Loss::Busy);
  if (is_real_time(event)) {
    account_real_time(thread, sample, context);
    adjust_stride(event, source);
  } else if (serves_blame(event, thread.life)) {
    judge_cpu_instant(thread, source.unplaced_weight, sample);
  }
  if (context == nullptr && source.unplaced_weight > 0) sample_in_gpu_call(thread, sample);
  if (context != nullptr && sample.periods > 0) sample_interrupted(thread, sample, *context);
  if (std::exchange(source.user_clock.is_in_kernel, false) && source.last_node != 0) {
    source.user_clock.kernel_node = source.last_node;
  }
}

void sample_if_held(ThreadState& thread) {
  if (!thread.life.held.is_under_way() || !(has_real_time || thread.life.calls_gpu)) return;
  const FlagLock recording{thread.recording, FlagLock::kTry};
  if (!recording || thread.phase != ThreadState::kRunning) return;
  for_each_event(timers | set_of(kBlameClock), [&](std::uint32_t event) {
    if (!is_real_time(event)) return;
    if (thread.life.sources[event].accounted_ns == 0) return;  // it has no timer
    Sample sample{.event = event, .time_ns = monotonic_ns()};
    account_real_time(thread, sample, nullptr);
    if (sample.periods > 0) sample_held(thread, sample);
  });
}

std::uint32_t number_in(const siginfo_t& info) {
  return static_cast<std::uint32_t>(info.si_value.sival_int) - kSignature;
}

}  // namespace

void configure(std::span<const protocol::Event> chosen, std::uint64_t tick_ns) {
  events = chosen;
  timers = sources::events_where(events, [](const auto& event) { return event.is_timer(); });
  user_clocks = sources::events_where(events, has_user_clock);
  keeps_instants = false;
  configure_real_time(events);
  for_each_event(timers, [](std::uint32_t event) { has_real_time |= is_real_time(event); });
  configure_cpu_time(events, tick_ns);
  find_interruptions(events);
}

void start(ThreadState& thread) {
  ThreadLife& life = thread.life;
  life.is_timed = true;
  life.clocks = {.wall_ns = life.start_ns, .cpu_ns = life.start_cpu_ns};
  for_each_event(timers, [&](std::uint32_t event) {
    if (!create(event, life)) return;
    is_real_time(event) ? start_real_time(event, life, life.start_ns) : start_cpu_time(event, life);
  });
  heartbeat = -1;
  if (timers == 0 && create_timer(CLOCK_THREAD_CPUTIME_ID, kHeartbeat, life.tid, heartbeat) == 0) {
    arm(heartbeat, 0, kHeartbeatNs, kHeartbeatNs);
  }
}

void start_blame_clock(ThreadState& thread) {
  const SignalsBlocked blocked;
  const FlagLock recording{thread.recording, FlagLock::kWait};
  thread.life.calls_gpu = true;
  read_thread_clocks(thread);
  if (has_real_time || !thread.life.is_timed || !create(kBlameClock, thread.life)) return;
  start_real_time(kBlameClock, thread.life, thread.life.clocks.wall_ns);
}

void follow_in_step(ThreadState& thread) {
  const SignalsBlocked blocked;
  follow_by_wall_clock(thread);
  const FlagLock recording{thread.recording, FlagLock::kWait};
  for_each_event(timers | set_of(kBlameClock), [&](std::uint32_t event) {
    SourceState& source = thread.life.sources[event];
    if (is_real_time(event) && source.handle >= 0) put_in_step(event, source);
  });
}

void keep_instants() {
  write_to_log([](Encoder& log) {
    // From now on pauses are logged with their times.
    if (!needs_instants() && is_paused()) log.add_pause(paused_since_ns, true);
    keeps_instants = true;
  });
}

void stop(ThreadState& thread) {
  thread.life.is_timed = false;
  delete_timer(heartbeat);
  settle(thread);
  for_each_event(timers | set_of(kBlameClock), [&](std::uint32_t event) {
    if (!delete_timer(thread.life.sources[event].handle)) return;
    if (is_real_time(event)) {
      stop_real_time(event);
    } else {
      stop_cpu_time(event, thread.life);
    }
  });
}

void settle(ThreadState& thread) {
  for_each_event(user_clocks, [&](std::uint32_t event) { settle_kernel_time(event, thread); });
  // A lost sample leaves its weight to the next, and there will be none.
  const FlagLock recording{thread.recording, FlagLock::kTry};
  for_each_event(timers, [&](std::uint32_t event) {
    const SourceState& source = thread.life.sources[event];
    if (!recording || source.unplaced_weight == 0 || source.kept_node == 0) return;
    sample_at(thread, {.event = event, .time_ns = monotonic_ns()}, source.kept_node);
  });
}

void suspend(ThreadState& thread) {
  for_each_event(user_clocks, [&](std::uint32_t event) { close_user_clock(event, thread.life); });
}

void resume(ThreadState& thread) {
  for_each_event(user_clocks, [&](std::uint32_t event) {
    if (thread.life.sources[event].user_clock.is_used) open_user_clock(event, thread.life);
  });
}

void take_put_off_samples(ThreadState& thread) {
  const SignalsBlocked blocked;
  thread.life.gpu_call.has_put_off = false;
  for_each_event(timers | set_of(kBlameClock), [&](std::uint32_t event) {
    if (!thread.life.sources[event].is_put_off.exchange(false)) return;
    take_sample(thread, event, nullptr, monotonic_ns());
  });
}

bool is_notice(const siginfo_t& info) {
  return info.si_code == SI_TIMER && number_in(info) <= kHeartbeat;
}

EventSet account(ThreadState& thread, const siginfo_t& info, const ucontext_t& context) {
  EventSet due = 0;
  for_each_event(user_clocks, [&](std::uint32_t event) {
    if (account_user_clock(event, thread.life, context)) due |= set_of(event);
  });
  const std::uint32_t event = number_in(info);
  if (info.si_code != SI_TIMER || (set_of(event) & (timers | set_of(kBlameClock))) == 0) return due;
  const bool is_due = is_real_time(event) || account_tick(event, thread.life, info, context);
  return is_due ? due | set_of(event) : due;
}

void take_samples(ThreadState& thread, EventSet due, const ucontext_t& context,
                  std::uint64_t now_ns) {
  for_each_event(due, [&](std::uint32_t event) { take_sample(thread, event, &context, now_ns); });
}

void drain_if_due() {
  const std::uint64_t now_ns = monotonic_ns();
  if (!drain_is_due(now_ns)) return;
  const SignalsBlocked blocked;
  on_private_stack([&] {
    sample_sleepers();
    try_to_drain(now_ns);
  });
}

void sample_sleepers() {
  for (ThreadState* thread = first_thread_state(); thread != nullptr; thread = thread->next) {
    if (thread->phase == ThreadState::kRunning) sample_if_held(*thread);
  }
}

void interrupt_hold(ThreadState& thread) {
  thread.life.held.releasing = false;
  if (!thread.life.held.is_under_way()) return;
  const SignalsBlocked blocked;
  on_private_stack([&] { sample_if_held(thread); });
  thread.life.held.end();
}

}  // namespace culprit::timer
