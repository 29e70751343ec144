#include "hpcprof/merge/metrics.h"

#include <algorithm>

namespace culprit::hpcprof {

std::vector<std::string> metric_names(std::span<const Process> processes) {
  std::vector<std::string> names;
  for (const Process& process : processes) {
    for (const measurement::Event& event : process.facts.events) {
      if (metric_of(event, names) == names.size()) names.push_back(metric_name(event));
    }
  }
  return names;
}

std::size_t metric_of(const measurement::Event& event, std::span<const std::string> names) {
  return std::ranges::find(names, metric_name(event)) - names.begin();
}

}  // namespace culprit::hpcprof
