#pragma once

#include "common/database/metadata.h"
#include "common/database/read/file.h"

namespace culprit::database {

// One profile's samples, in the mapped file. They ascend by time, so `partition_point` finds one.
struct Trace {
  std::uint32_t profile = 0;
  Records<layout::TraceSampleRecord> samples;
};

// trace.db. No sample is read before it is asked for.
class TraceReader {
 public:
  TraceReader(File file, std::uint32_t profile_count);

  [[nodiscard]] std::uint32_t count() const { return header_.count; }
  [[nodiscard]] Trace trace(std::uint32_t index) const;

  // Since the Unix epoch. The range may be wider than the samples.
  [[nodiscard]] std::uint64_t earliest_ns() const { return header_.earliest_ns; }
  [[nodiscard]] std::uint64_t latest_ns() const { return header_.latest_ns; }

 private:
  File file_;
  layout::TracesHeader header_;
  Records<layout::TraceRecord> traces_;
};

}  // namespace culprit::database
