#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <new>

#include "hpcrun/core/system.h"

namespace culprit::core {

// An array that grows by segments of doubling size, so that elements never move.
// Writer: one at a time. Reader: any thread, at any time, for indices below a `size` it has read.
// When memory runs out, `append` fails and nothing changes.
template <typename T>
class StableArray {
 public:
  [[nodiscard]] std::uint32_t size() const { return size_.load(std::memory_order_acquire); }

  T& operator[](std::uint32_t index) const {
    const unsigned segment = segment_of(index);
    return segments_[segment][index + kFirstSize - (kFirstSize << segment)];
  }

  template <typename... Fields>
  bool append(Fields... fields) {
    const std::uint32_t index = size_.load(std::memory_order_relaxed);
    const unsigned segment = segment_of(index);
    if (segment == kSegments) return false;
    if (segments_[segment] == nullptr) {
      segments_[segment] = static_cast<T*>(map_memory(bytes_of(segment)));
      if (segments_[segment] == nullptr) return false;
    }
    new (&(*this)[index]) T{fields...};
    size_.store(index + 1, std::memory_order_release);
    return true;
  }

  // No reader may be active. The first segment is kept for the next user.
  void clear() {
    size_.store(0, std::memory_order_relaxed);
    for (unsigned segment = 1; segment < kSegments; ++segment) {
      unmap_memory(segments_[segment], bytes_of(segment));
      segments_[segment] = nullptr;
    }
  }

 private:
  static constexpr std::uint32_t kFirstSize = 4096;
  static constexpr unsigned kSegments = 11;  // eight million elements

  static unsigned segment_of(std::uint32_t index) {
    return std::bit_width(index / kFirstSize + 1) - 1;
  }
  static std::size_t bytes_of(unsigned segment) { return sizeof(T) * (kFirstSize << segment); }

  T* segments_[kSegments] = {};
  std::atomic<std::uint32_t> size_ = 0;
};

}  // namespace culprit::core
