#include "common/database/write/context_file.h"

#include <algorithm>

#include "common/database/write/container.h"
#include "common/database/write/statistics.h"

namespace culprit::database {

using namespace layout;

void ContextFile::add(std::uint32_t profile, std::span<const Value> values) {
  for (const Value& value : values) {
    by_context_.at(value.context).push_back({value.metric, profile, value.value});
  }
}

std::vector<Value> ContextFile::finish(const std::filesystem::path& folder) {
  const auto by_metric = [](const auto& a, const auto& b) { return a.metric < b.metric; };
  ContainerFile file{folder, kContextFile};
  std::vector<ContextValuesRecord> records;
  std::vector<Value> summary;
  std::vector<ContextIndexEntry> index;
  for (std::uint32_t context = 0; context < by_context_.size(); ++context) {
    std::vector<Entry> entries = std::move(by_context_[context]);
    std::stable_sort(entries.begin(), entries.end(), by_metric);
    const auto first_summary = static_cast<std::ptrdiff_t>(summary.size());
    index.clear();
    for (auto first = entries.begin(); first != entries.end();) {
      const auto past_last = std::upper_bound(first, entries.end(), *first, by_metric);
      index.push_back({first->metric, static_cast<std::uint64_t>(first - entries.begin())});
      summarise(context, {first, past_last}, summary);
      first = past_last;
    }
    std::sort(summary.begin() + first_summary, summary.end(), by_metric);

    file.align(4);
    records.push_back({.value_count = entries.size(),
                       .values = file.size(),
                       .index_count = static_cast<std::uint16_t>(index.size()),
                       .index = file.size() + entries.size() * sizeof(ContextValue)});
    for (const Entry& entry : entries)
      file.append(bytes_of(ContextValue{entry.profile, entry.value}));
    file.append(bytes_of_all(index));
  }
  file.add_array_section(0, ArrayHeader{}, records);
  file.finish();
  return summary;
}

void ContextFile::summarise(std::uint32_t context, std::span<const Entry> column,
                            std::vector<Value>& summary) const {
  const std::uint16_t instance = column[0].metric;
  for (std::size_t i = 0; i < statistic_count(static_cast<Scope>(instance % 4)); ++i) {
    const Statistic& statistic = kStatistics[i];
    double result = statistic.apply(column[0].value);
    for (const Entry& entry : column.subspan(1)) {
      const double value = statistic.apply(entry.value);
      if (statistic.combine == Combine::Sum) result += value;
      if (statistic.combine == Combine::Min) result = std::min(result, value);
      if (statistic.combine == Combine::Max) result = std::max(result, value);
    }
    if (result != 0) summary.push_back({context, summary_id(instance, i, metric_count_), result});
  }
}

}  // namespace culprit::database
