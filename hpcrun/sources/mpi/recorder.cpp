#include "hpcrun/sources/mpi/recorder.h"

#include <algorithm>

#include "common/record/attachments.h"
#include "hpcrun/core/flag_lock.h"
#include "hpcrun/core/gpu/names.h"
#include "hpcrun/core/instants.h"
#include "hpcrun/core/log/process_log.h"
#include "hpcrun/core/message.h"
#include "hpcrun/core/pause.h"
#include "hpcrun/sources/mpi/call_path.h"
#include "hpcrun/sources/timer/real_time.h"
#include "hpcrun/sources/timer/timers.h"

namespace culprit::mpi {
namespace {

using namespace core;

std::atomic<std::uint32_t> first_event = 0;
void (*add_records)() = nullptr;

// Bytes on their way to the log. Writer: the caller of `append`, who empties it under the log's
// lock when it is full. Reader: whoever holds that lock.
char pending[32 * 1024];
std::atomic<std::size_t> appended = 0;
std::size_t logged = 0;
thread_local Encoder* draining_log = nullptr;

void log_pending(Encoder& log) {
  const std::size_t end = appended.load(std::memory_order_acquire);
  if (end == logged) return;
  log.add_attachment(record::AttachmentKind::Mpi, {pending + logged, end - logged});
  logged = end;
}

void empty_into(Encoder& log) {
  log_pending(log);
  appended = logged = 0;
}

void append(std::string_view bytes) {
  while (!bytes.empty()) {
    if (appended == sizeof pending)
      draining_log != nullptr ? empty_into(*draining_log) : write_to_log(empty_into);
    const std::size_t size = std::min(bytes.size(), sizeof pending - appended);
    if (size == 0) return;  // the log has ended
    std::copy_n(bytes.data(), size, pending + appended);
    appended += size;
    bytes.remove_prefix(size);
  }
}

void add_to_drain(Encoder& log) {
  draining_log = &log;
  add_records();
  draining_log = nullptr;
  log_pending(log);
}

void start(void (*add)()) {
  add_records = add;
  first_new_instant_ns = 0;
  timer::keep_instants();
  write_to_log([](Encoder&) { join_drains(add_to_drain); });
}

ThreadLink follow_thread() {
  if (current_thread != nullptr) timer::follow_in_step(*current_thread);
  return {&current_thread, &open_call};
}

record::Name name(std::string_view text) { return number_name(text, NameKind::Code); }

void lose_for_memory(Tally tally) {
  current_thread->life.sources[first_event + tally].lose(record::Loss::OutOfMemory);
}

Place place_call(record::Name call, const void* lowest, std::span<StackWord> room) {
  const Place place = find_place(*current_thread, call, lowest, room);
  if (place.node == 0) lose_for_memory(kCalls);
  return place;
}

CallTree::Cell* add_cell(std::uint32_t node, Tally tally) {
  ThreadState& thread = *current_thread;
  const SignalsBlocked blocked;
  const FlagLock recording{thread.recording, FlagLock::kWait};
  if (thread.tree.add(node, first_event + tally, 0, 0) == 0) return lose_for_memory(tally), nullptr;
  for (std::uint32_t i = thread.tree.cells().size();;) {
    CallTree::Cell& cell = thread.tree.cells()[--i];
    if (cell.node == node && cell.event == first_event + tally) return &cell;
  }
}

// Any thread that is running can carry the count to the log.
void lose_call() {
  for (ThreadState* thread = first_thread_state(); thread != nullptr; thread = thread->next) {
    if (thread->phase == ThreadState::kRunning)
      return thread->life.sources[first_event].lose(record::Loss::UnknownThread);
  }
}

void drain() {
  const SignalsBlocked blocked;
  on_private_stack([] { try_to_drain(monotonic_ns()); });
}

void say_once(std::string_view text) { say_once_in_run(text, {text}); }

constexpr Recorder kRecorder{.start = start,
                             .follow_thread = follow_thread,
                             .period_us = timer::wall_clock_period_us,
                             .tick_after = timer::wall_clock_tick_after,
                             .name = name,
                             .place_call = place_call,
                             .add_cell = add_cell,
                             .lose_call = lose_call,
                             .generation = generation_for_walk,
                             .append = append,
                             .drain = drain,
                             .say_once = say_once,
                             .paused_since_ns = &paused_since_ns,
                             .first_new_instant_ns = &first_new_instant_ns};

}  // namespace

const Recorder* recorder_for(const ProcessDescription& process) {
  const std::size_t event =
      std::ranges::find(process.events, protocol::EventKind::Mpi, &protocol::Event::kind) -
      process.events.begin();
  if (event + kTallies > process.events.size()) return nullptr;
  first_event = event;
  return &kRecorder;
}

}  // namespace culprit::mpi
