#pragma once

#include <cstdint>

#include "hpcrun/core/system.h"

namespace culprit::core {

// Mixes one more word into a hash. Every bit of both reaches every bit of the result.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  const auto product = static_cast<unsigned __int128>(hash ^ word) * 0x9e3779b97f4a7c15;
  return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

// Maps well-mixed 64-bit keys to numbers other than 0. For one user at a time.
class HashIndex {
 public:
  // 0 if the key is absent.
  [[nodiscard]] std::uint32_t find(std::uint64_t key) const {
    return slots_ == nullptr ? 0 : slot_for(key).number;
  }

  // Makes room for one `insert`; false if memory ran out.
  bool reserve() { return 2 * (count_ + 1) <= capacity_ || grow(); }

  void insert(std::uint64_t key, std::uint32_t number) {
    slot_for(key) = {key, number};
    ++count_;
  }

  void clear() {
    unmap_memory(slots_, capacity_ * sizeof(Slot));
    *this = {};
  }

 private:
  struct Slot {
    std::uint64_t key;
    std::uint32_t number;
  };

  [[nodiscard]] Slot& slot_for(std::uint64_t key) const {
    for (std::uint64_t at = key;; ++at) {
      Slot& slot = slots_[at & (capacity_ - 1)];
      if (slot.number == 0 || slot.key == key) return slot;
    }
  }

  bool grow() {
    HashIndex larger;
    larger.capacity_ = capacity_ == 0 ? kPageBytes / sizeof(Slot) : 2 * capacity_;
    larger.slots_ = static_cast<Slot*>(map_memory(larger.capacity_ * sizeof(Slot)));
    if (larger.slots_ == nullptr) return false;
    for (std::size_t i = 0; i < capacity_; ++i) {
      if (slots_[i].number != 0) larger.insert(slots_[i].key, slots_[i].number);
    }
    clear();
    *this = larger;
    return true;
  }

  Slot* slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t count_ = 0;
};

}  // namespace culprit::core
