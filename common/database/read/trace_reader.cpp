#include "common/database/read/trace_reader.h"

namespace culprit::database {

using namespace layout;

TraceReader::TraceReader(File file, std::uint32_t profile_count)
    : file_{std::move(file)},
      header_{file_.header<TracesHeader>("the header of the traces", 0)},
      traces_{file_.records<TraceRecord>("the table of traces", header_.array, header_.count,
                                         header_.stride)} {
  for (std::uint32_t index = 0; index < count(); ++index) {
    if (trace(index).profile >= profile_count) {
      file_.damaged("trace " + std::to_string(index) + " belongs to no profile of profile.db");
    }
  }
}

Trace TraceReader::trace(std::uint32_t index) const {
  const TraceRecord record = traces_[index];
  const std::uint64_t bytes = record.past_last - record.first;
  if (record.past_last < record.first || bytes % sizeof(TraceSampleRecord) != 0) {
    file_.damaged("trace " + std::to_string(index) + " does not hold whole samples");
  }
  return {record.profile, file_.records<TraceSampleRecord>("a trace", record.first,
                                                           bytes / sizeof(TraceSampleRecord))};
}

}  // namespace culprit::database
