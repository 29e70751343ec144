#include "common/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace culprit {

unsigned default_jobs() {
  cpu_set_t allowed;
  const unsigned count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : std::thread::hardware_concurrency();
  return std::clamp(count, 1U, 16U);
}

void parallel_for(std::size_t count, unsigned jobs,
                  const std::function<void(std::size_t, unsigned)>& body) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_lock;
  std::size_t failed_index = count;
  std::exception_ptr failure;
  const auto work = [&](unsigned worker) {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        body(index, worker);
      } catch (...) {
        next = count;
        const std::lock_guard hold{failure_lock};
        if (index > failed_index) return;
        failed_index = index;
        failure = std::current_exception();
      }
    }
  };
  std::vector<std::thread> helpers;
  try {
    for (unsigned worker = 1; worker < std::min<std::size_t>(jobs, count); ++worker) {
      helpers.emplace_back(work, worker);
    }
  } catch (const std::system_error&) {
    // A limit on threads only makes the loop slower.
  }
  work(0);
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace culprit
