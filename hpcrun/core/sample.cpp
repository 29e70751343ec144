#include "hpcrun/core/sample.h"

#include <utility>

namespace culprit::core {
namespace {

using record::Loss;

bool traced = false;
std::atomic<SecondUnwinder> second_unwinder = nullptr;

// Up to this depth a walk takes a small part of the shortest period, and need not be timed.
constexpr std::size_t kShallow = 128;

std::span<Frame> room_for_walk(ThreadState& thread) {
  return {thread.frames + 1, ThreadState::kMostFrames};
}

// `innermost` is the function that a held call is in, or 0.
void keep(ThreadState& thread, const Sample& sample, const Walk& walk, std::uint64_t innermost) {
  Frame* first = thread.frames + 1;
  Frame* past_last = first + walk.depth;
  if (innermost != 0) *--first = frame_at(find_module(innermost, generation_for_walk()), innermost);
  if (walk.end != WalkEnd::Root) {
    *past_last++ = frame_at(record::kPartialPath, static_cast<std::uint64_t>(walk.end));
  }
  SourceState& source = thread.life.sources[sample.event];
  const std::uint64_t weight = std::exchange(source.unplaced_weight, 0);
  const std::uint32_t node = thread.tree.add({first, past_last}, sample.event,
                                             innermost != 0 ? sample.periods : 1, weight);
  if (node == 0) return source.lose(Loss::OutOfMemory);
  if (traced && !thread.trace.push({sample.time_ns, weight, node, sample.event})) {
    source.lose(Loss::TraceFull);
  }
}

}  // namespace

void trace_samples() { traced = true; }

void use_second_unwinder(SecondUnwinder unwinder) { second_unwinder = unwinder; }

void sample_interrupted(ThreadState& thread, const Sample& sample, const ucontext_t& context) {
  ThreadLife& life = thread.life;
  // A walk that outlasts the period would leave the program no time at all. So after a long walk
  // the program gets as long again.
  if (sample.time_ns < life.quiet_until_ns) return life.sources[sample.event].lose(Loss::Throttled);
  // Our signal cannot arrive inside a held call, so the program has jumped out of it.
  life.held.end();

  const SecondUnwinder other = second_unwinder;
  const Walk walk = other != nullptr
                        ? other(context, room_for_walk(thread))
                        : thread.walker.walk(Registers{context}, life.stack, room_for_walk(thread));
  keep(thread, sample, walk, life.held.releasing ? life.held.function.load() : 0);
  if (walk.depth > kShallow || other != nullptr) {
    life.quiet_until_ns = 2 * monotonic_ns() - sample.time_ns;
  }
}

void sample_held(ThreadState& thread, const Sample& sample) {
  const HeldCall& held = thread.life.held;
  const std::uint32_t sequence = held.sequence;
  const Registers registers{FrameRegisters{held.pc, held.sp, held.fp}};
  const std::uint64_t function = held.function;
  if (sequence % 2 == 0 || held.sequence != sequence) return;
  const Walk walk = thread.walker.walk(registers, thread.life.stack, room_for_walk(thread));
  std::atomic_thread_fence(std::memory_order_acquire);
  if (held.sequence == sequence) keep(thread, sample, walk, function);
}

}  // namespace culprit::core
