// From events to the database's metrics.
#pragma once

#include <span>
#include <string>

#include "common/record/timer_names.h"
#include "hpcprof/ingest/process.h"

namespace culprit::hpcprof {

inline bool is_timer(const measurement::Event& event) { return record::is_timer(event.name); }

inline std::string metric_name(const measurement::Event& event) {
  return is_timer(event) ? event.name + " (sec)" : event.name;
}

// A timer's weights are microseconds.
inline double weights_per_unit(const measurement::Event& event) {
  return is_timer(event) ? 1e6 : 1;
}

// Each once, in the order in which the processes name them.
std::vector<std::string> metric_names(std::span<const Process> processes);

// Where in `names` an event's metric is.
std::size_t metric_of(const measurement::Event& event, std::span<const std::string> names);

}  // namespace culprit::hpcprof
