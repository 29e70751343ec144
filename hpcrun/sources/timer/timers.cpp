#include "hpcrun/sources/timer/timers.h"

#include "hpcrun/core/flag_lock.h"
#include "hpcrun/core/log/process_log.h"
#include "hpcrun/core/message.h"
#include "hpcrun/core/sample.h"

namespace culprit::timer {
namespace {

using namespace core;

// A timer's signal carries this plus the number of its event.
constexpr std::uint32_t kSignature = 0x43756c00;

std::span<const protocol::Event> events;
std::uint64_t tick_ns = 0;
std::uint64_t processors = 1;
std::atomic<std::uint64_t> timed_threads = 0;
std::atomic<bool> failure_reported = false;
// The CPU time of threads that have ended, less what their samples weighed, by start routine.
std::atomic<std::int64_t> balances_ns[64];

bool is_real_time(std::uint32_t event) {
  return events[event].type->kind == protocol::EventKind::RealTime;
}

std::uint64_t period_ns(std::uint32_t event) { return events[event].period_us * 1000; }

std::atomic<std::int64_t>& balance_of(const ThreadLife& life) {
  return balances_ns[mix(0, life.start_routine) % std::size(balances_ns)];
}

std::int64_t cpu_time_of(const ThreadLife& life) {
  return static_cast<std::int64_t>(clock_ns(CLOCK_THREAD_CPUTIME_ID) - life.start_cpu_ns);
}

// From 1 to the whole period.
std::uint64_t random_part_of_period(std::uint32_t event, const ThreadLife& life) {
  return 1 + mix(mix(monotonic_ns(), life.tid), event) % period_ns(event);
}

void arm(const SourceState& source, int flags, std::uint64_t first_ns, std::uint64_t interval_ns) {
  const auto time = [](std::uint64_t ns) {
    return timespec{static_cast<time_t>(ns / 1'000'000'000), static_cast<long>(ns % 1'000'000'000)};
  };
  const itimerspec setting{.it_interval = time(interval_ns), .it_value = time(first_ns)};
  system_call(SYS_timer_settime, source.handle, flags, &setting, nullptr);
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
      processors * std::max(kFewThreads, events[event].period_us / kLeastSpacingUs);
  return std::max<std::uint64_t>(1, (timed_threads + affordable - 1) / affordable);
}

void arm_real_time(std::uint32_t event, SourceState& source) {
  source.stride = stride_for(event);
  const std::uint64_t first_ns = source.accounted_ns + (source.stride - 1) * period_ns(event);
  arm(source, TIMER_ABSTIME, first_ns, source.stride * period_ns(event));
}

bool create(std::uint32_t event, ThreadLife& life) {
  sigevent notice{};
  notice.sigev_value.sival_int = static_cast<int>(kSignature + event);
  notice.sigev_signo = kSignal;
  notice.sigev_notify = SIGEV_THREAD_ID;
  notice._sigev_un._tid = life.tid;
  const clockid_t clock = is_real_time(event) ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
  const long result = system_call(SYS_timer_create, clock, &notice, &life.sources[event].handle);
  if (result < 0 && !failure_reported.exchange(true)) {
    say({"cannot create a timer: ", error_text(result), "; some threads go unsampled"});
  }
  return result == 0;
}

// Both add to the source's unplaced weight. This one returns how many periods that now makes.
std::uint64_t account_real_time(std::uint32_t event, SourceState& source, std::uint64_t now_ns) {
  // `accounted_ns` is the next expiry.
  if (now_ns >= source.accounted_ns) {
    const std::uint64_t periods = (now_ns - source.accounted_ns) / period_ns(event) + 1;
    source.accounted_ns += periods * period_ns(event);
    source.unplaced_weight += periods * events[event].period_us;
  }
  return source.unplaced_weight / events[event].period_us;
}

void account_cpu_time(std::uint32_t event, ThreadLife& life, const siginfo_t& info) {
  SourceState& source = life.sources[event];
  std::uint64_t weight_ns = (1 + static_cast<std::uint64_t>(info.si_overrun)) * period_ns(event);
  if (!source.has_fired) {
    source.has_fired = true;
    // More than a tick if the thread spent long in the kernel, or had our signal held back.
    const std::int64_t used_ns = cpu_time_of(life);
    const std::int64_t due_ns = std::max(used_ns, static_cast<std::int64_t>(tick_ns));
    const std::int64_t correction_ns = std::max(balance_of(life).load(), used_ns - due_ns);
    balance_of(life) -= correction_ns;
    // The correction is for other threads' time, and so is not this one's to account for.
    source.accounted_ns = -correction_ns;
    weight_ns = due_ns + correction_ns;
    arm(source, 0, random_part_of_period(event, life), period_ns(event));
  }
  source.accounted_ns += weight_ns;
  source.unplaced_weight += weight_ns / 1000;
}

// Returns the time.
std::uint64_t take_sample(ThreadState& thread, std::uint32_t event, const siginfo_t& info,
                          const ucontext_t& context) {
  SourceState& source = thread.life.sources[event];
  // Another thread touches only REALTIME, and only with the flag.
  if (!is_real_time(event)) account_cpu_time(event, thread.life, info);
  const FlagLock recording{thread.recording, FlagLock::kTry};
  Sample sample{.event = event, .time_ns = monotonic_ns()};
  if (!recording) {
    source.lose(record::Loss::Busy);
    return sample.time_ns;
  }
  if (is_real_time(event)) {
    sample.periods = account_real_time(event, source, sample.time_ns);
    if (source.stride != stride_for(event)) arm_real_time(event, source);
  }
  if (sample.periods > 0) sample_interrupted(thread, sample, context);
  return sample.time_ns;
}

void sample_if_held(ThreadState& thread) {
  for (std::uint32_t event = 0; event < events.size(); ++event) {
    if (!is_real_time(event) || !thread.life.held.is_under_way()) continue;
    const FlagLock recording{thread.recording, FlagLock::kTry};
    if (!recording || thread.phase != ThreadState::kRunning) continue;
    SourceState& source = thread.life.sources[event];
    if (source.accounted_ns == 0) continue;  // it has no timer
    Sample sample{.event = event, .time_ns = monotonic_ns()};
    sample.periods = account_real_time(event, source, sample.time_ns);
    if (sample.periods > 0) sample_held(thread, sample);
  }
}

}  // namespace

void configure(std::span<const protocol::Event> chosen, std::uint64_t kernel_tick_ns) {
  events = chosen;
  tick_ns = kernel_tick_ns;
  processors = count_processors();
  timed_threads = 0;
  for (auto& balance : balances_ns) balance = 0;
}

bool samples_real_time() {
  for (std::uint32_t event = 0; event < events.size(); ++event) {
    if (is_real_time(event)) return true;
  }
  return false;
}

void start(ThreadState& thread) {
  ++timed_threads;
  for (std::uint32_t event = 0; event < events.size(); ++event) {
    if (!create(event, thread.life)) continue;
    SourceState& source = thread.life.sources[event];
    if (is_real_time(event)) {
      source.accounted_ns = thread.life.start_ns + random_part_of_period(event, thread.life);
      arm_real_time(event, source);
    } else {
      // A timer that is due while it is being set fires at once, not at a tick.
      constexpr std::uint64_t kAlmostAtOnceNs = 10'000;
      arm(source, 0, kAlmostAtOnceNs, 0);
    }
  }
}

void stop(ThreadState& thread) {
  if (thread.life.sources[0].handle >= 0) --timed_threads;
  for (std::uint32_t event = 0; event < events.size(); ++event) {
    SourceState& source = thread.life.sources[event];
    if (source.handle < 0) continue;
    system_call(SYS_timer_delete, source.handle);
    source.handle = -1;
    if (is_real_time(event)) continue;
    balance_of(thread.life) +=
        cpu_time_of(thread.life) - static_cast<std::int64_t>(source.accounted_ns);
  }
}

bool handle_signal(const siginfo_t& info, const ucontext_t& context) {
  const std::uint32_t event = static_cast<std::uint32_t>(info.si_value.sival_int) - kSignature;
  if (info.si_code != SI_TIMER || event >= events.size()) return false;
  ThreadState* thread = current_thread;
  if (thread == nullptr) return true;
  on_private_stack([&] {
    if (!log_is_usable()) return stop(*thread);
    const std::uint64_t now_ns = take_sample(*thread, event, info, context);
    if (!drain_is_due(*thread, now_ns)) return;
    sample_sleepers();
    try_to_drain(now_ns);
  });
  return true;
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
