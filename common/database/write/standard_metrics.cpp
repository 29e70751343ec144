#include "common/base/error.h"
#include "common/database/write/statistics.h"
#include "common/database/writer.h"

namespace culprit::database {

std::vector<Metric> standard_metrics(std::span<const std::string> names) {
  // hpcviewer reads ids as signed 16-bit numbers.
  constexpr std::size_t kMostMetrics = 32768 / (4 * std::size(kStatistics));
  if (names.size() > kMostMetrics) {
    throw InputError("the inputs have " + std::to_string(names.size()) +
                     " metrics, but a database holds at most " + std::to_string(kMostMetrics) +
                     "; merge fewer runs at once");
  }
  std::vector<Metric> metrics;
  for (const std::string& name : names) {
    Metric metric{.name = name};
    for (const Scope scope : {Scope::Point, Scope::Function, Scope::LexAware, Scope::Execution}) {
      const std::uint16_t id = standard_id(metrics.size(), scope);
      metric.instances.push_back({scope, id});
      for (std::size_t i = 0; i < statistic_count(scope); ++i) {
        metric.summaries.push_back({scope, std::string{kStatistics[i].formula},
                                    kStatistics[i].combine, summary_id(id, i, names.size())});
      }
    }
    metrics.push_back(std::move(metric));
  }
  return metrics;
}

}  // namespace culprit::database
