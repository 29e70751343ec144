// The two timers, as command lines, logs and metrics name them.
#pragma once

#include <string_view>

namespace culprit::record {

inline constexpr std::string_view kCpuTime = "CPUTIME";
inline constexpr std::string_view kRealTime = "REALTIME";

constexpr bool is_timer(std::string_view name) { return name == kCpuTime || name == kRealTime; }

}  // namespace culprit::record
