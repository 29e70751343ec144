#pragma once

#include <atomic>
#include <cstdint>

namespace culprit::core {

struct TracedSample {
  std::uint64_t time_ns;
  std::uint64_t weight;
  std::uint32_t node;
  std::uint32_t event;
};
static_assert(sizeof(TracedSample) == 24);

// Traced samples on their way from one thread to the log.
// Writer: whoever holds the thread's `recording` flag. Reader: whoever drains into the log.
// When full, `push` fails; the writer never waits.
class TraceRing {
 public:
  bool push(const TracedSample& sample) {
    const std::uint32_t head = head_.load(std::memory_order_relaxed);
    if (head - tail_.load(std::memory_order_acquire) == kCapacity) return false;
    samples_[head % kCapacity] = sample;
    head_.store(head + 1, std::memory_order_release);
    return true;
  }

  [[nodiscard]] std::uint32_t size() const {
    return head_.load(std::memory_order_acquire) - tail_.load(std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_half_full() const { return size() >= kCapacity / 2; }

  // The ring is not empty.
  TracedSample pop() {
    const std::uint32_t tail = tail_.load(std::memory_order_relaxed);
    const TracedSample sample = samples_[tail % kCapacity];
    tail_.store(tail + 1, std::memory_order_release);
    return sample;
  }

  void clear() { head_ = tail_ = 0; }

 private:
  // At the default rate half of it lasts five seconds, longer than from one drain to the next.
  static constexpr std::uint32_t kCapacity = 2048;

  std::atomic<std::uint32_t> head_ = 0;
  std::atomic<std::uint32_t> tail_ = 0;
  TracedSample samples_[kCapacity];
};

}  // namespace culprit::core
