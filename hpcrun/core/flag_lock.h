#pragma once

#include <atomic>

#include "hpcrun/core/system.h"

namespace culprit::core {

// Holds a flag for as long as it lives. A signal handler only ever tries. Other code may wait, but
// must block signals first: no holder is then interrupted by someone who waits for it.
class FlagLock {
 public:
  enum Patience { kTry, kWait };

  FlagLock(std::atomic<bool>& flag, Patience patience) : flag_{flag} {
    while (!(held_ = !flag.exchange(true, std::memory_order_acquire)) && patience == kWait) {
      // Sleeping, unlike yielding, also lets a holder of lower priority run.
      constexpr timespec kPause{0, 20'000};
      system_call(SYS_nanosleep, &kPause, nullptr);
    }
  }
  FlagLock(const FlagLock&) = delete;
  FlagLock& operator=(const FlagLock&) = delete;
  ~FlagLock() {
    if (held_) flag_.store(false, std::memory_order_release);
  }

  explicit operator bool() const { return held_; }

 private:
  std::atomic<bool>& flag_;
  bool held_ = false;
};

}  // namespace culprit::core
