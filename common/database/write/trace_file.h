// trace.db. HPCToolkit's viewer pairs traces with profiles by position, so every profile gets one.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/database/metadata.h"
#include "common/database/write/container.h"

namespace culprit::database {

class TraceFile {
 public:
  explicit TraceFile(const std::filesystem::path& folder) : file_{folder, layout::kTraceFile} {}

  void add(std::uint32_t profile, std::span<const TraceSample> samples) {
    const std::uint64_t first = file_.size();
    for (const auto& [time_ns, context] : samples) {
      file_.append(bytes_of(layout::TraceSampleRecord{time_ns, context}));
      earliest_ns_ = std::min(earliest_ns_, time_ns);
      latest_ns_ = std::max(latest_ns_, time_ns);
    }
    traces_.push_back({.profile = profile, .first = first, .past_last = file_.size()});
  }

  void finish() {
    const layout::TracesHeader header{.earliest_ns = std::min(earliest_ns_, latest_ns_),
                                      .latest_ns = latest_ns_};
    file_.add_array_section(0, header, traces_);
    file_.finish();
  }

 private:
  ContainerFile file_;
  std::vector<layout::TraceRecord> traces_;
  std::uint64_t earliest_ns_ = UINT64_MAX;
  std::uint64_t latest_ns_ = 0;
};

}  // namespace culprit::database
