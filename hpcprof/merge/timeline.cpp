#include "hpcprof/merge/timeline.h"

#include <algorithm>

#include "common/record/timer_names.h"

namespace culprit::hpcprof {

std::vector<database::TraceSample> timeline(const measurement::ProcessFacts& process,
                                            const measurement::Thread& thread,
                                            std::span<const std::uint32_t> context_of_node) {
  constexpr std::uint32_t kIdle = 0;
  const auto real_time =
      std::ranges::find(process.events, record::kRealTime, &measurement::Event::name);
  const std::size_t event =
      real_time == process.events.end() ? 0 : real_time - process.events.begin();
  // A timer can be this late without the thread having stopped.
  const std::uint64_t slack_us = std::max(process.events[event].period, process.tick_us);

  std::vector<database::TraceSample> line;
  const auto add = [&](std::uint64_t time_us, std::uint32_t context) {
    line.push_back({process.start_unix_ns + 1000 * time_us, context});
  };
  std::uint64_t covered_us = thread.facts.start_us;
  for (const measurement::TracedSample& sample : thread.trace) {
    if (sample.event != event) continue;
    const std::uint64_t gap_us = std::max(sample.time_us, covered_us) - covered_us;
    const std::uint64_t unaccounted_us = gap_us - std::min(gap_us, sample.weight);
    const std::uint64_t idle_us = unaccounted_us > slack_us ? unaccounted_us : 0;
    if (idle_us > 0 && !line.empty()) add(covered_us, kIdle);
    add(covered_us + idle_us, context_of_node[sample.node]);
    covered_us += gap_us;
  }
  if (!line.empty()) add(covered_us, kIdle);
  return line;
}

}  // namespace culprit::hpcprof
