// The metrics section of meta.db.
#include <optional>

#include "common/database/read/meta_tables.h"

namespace culprit::database {
namespace {

using namespace layout;

// Instances and summaries each have 16-bit ids of their own.
constexpr std::uint64_t kMostIds = 1 << 16;

// The types of the point and execution scopes say all; the other types need their names too.
std::optional<Scope> known_scope(std::string_view name, std::uint8_t type) {
  for (const Scope scope : {Scope::Point, Scope::Function, Scope::LexAware, Scope::Execution}) {
    const ScopeName& known = kScopeNames[static_cast<std::size_t>(scope)];
    const bool type_suffices = scope == Scope::Point || scope == Scope::Execution;
    if (type == known.type && (type_suffices || name == known.name)) return scope;
  }
  return std::nullopt;
}

class MetricsReader {
 public:
  MetricsReader(const File& file, TextReader& text)
      : file_{file},
        text_{text},
        header_{file.header<MetricsHeader>("the header of the metrics", kMetrics)} {
    const auto scopes = file.records<ScopeRecord>("the table of scopes", header_.scopes,
                                                  header_.scope_count, header_.scope_stride);
    for (std::uint64_t i = 0; i < scopes.size(); ++i) {
      scopes_.push_back(known_scope(text.at(scopes[i].name), scopes[i].type));
    }
  }

  std::vector<Metric> read() {
    const auto records = file_.records<MetricRecord>("the table of metrics", header_.metrics,
                                                     header_.count, header_.metric_stride);
    std::vector<Metric> metrics;
    std::uint64_t instances = 0;
    std::uint64_t summaries = 0;
    for (std::uint64_t i = 0; i < records.size(); ++i) {
      const MetricRecord record = records[i];
      instances += record.instance_count;
      summaries += record.summary_count;
      if (instances > kMostIds || summaries > kMostIds) {
        file_.damaged("its metrics have more scopes or statistics than there are ids");
      }
      Metric& metric = metrics.emplace_back();
      metric.name = text_.at(record.name);
      metric.instances = instances_of(record);
      metric.summaries = summaries_of(record);
    }
    return metrics;
  }

 private:
  [[nodiscard]] std::optional<Scope> scope_at(std::uint64_t pointer) const {
    const PointerTarget table{"scope", header_.scopes, header_.scope_count, header_.scope_stride};
    if (pointer == 0) file_.damaged("a metric lacks a scope");
    return scopes_[table.index_of(pointer, file_)];
  }

  [[nodiscard]] std::vector<Instance> instances_of(const MetricRecord& metric) const {
    const auto records =
        file_.records<InstanceRecord>("a metric's list of scopes", metric.instances,
                                      metric.instance_count, header_.instance_stride);
    std::vector<Instance> instances;
    for (std::uint64_t i = 0; i < records.size(); ++i) {
      if (const auto scope = scope_at(records[i].scope)) {
        instances.push_back({*scope, records[i].id});
      }
    }
    return instances;
  }

  std::vector<Summary> summaries_of(const MetricRecord& metric) {
    const auto records =
        file_.records<SummaryRecord>("a metric's list of statistics", metric.summaries,
                                     metric.summary_count, header_.summary_stride);
    std::vector<Summary> summaries;
    for (std::uint64_t i = 0; i < records.size(); ++i) {
      const SummaryRecord record = records[i];
      const auto scope = scope_at(record.scope);
      if (!scope || record.combine > static_cast<std::uint8_t>(Combine::Max)) continue;
      summaries.push_back({*scope, text_.at(record.formula), Combine{record.combine}, record.id});
    }
    return summaries;
  }

  const File& file_;
  TextReader& text_;
  MetricsHeader header_;
  std::vector<std::optional<Scope>> scopes_;
};

}  // namespace

std::vector<Metric> read_metrics(const File& file, TextReader& text) {
  return MetricsReader{file, text}.read();
}

}  // namespace culprit::database
