// The events that hpcrun can sample.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/record/timer_names.h"

namespace culprit::protocol {

enum class EventKind : std::uint8_t { CpuTime, RealTime };

struct EventType {
  EventKind kind;
  std::string_view name;
  std::string_view about;
};

inline constexpr EventType kEventTypes[] = {
    {EventKind::CpuTime, record::kCpuTime, "time that a thread runs on a processor (the default)"},
    {EventKind::RealTime, record::kRealTime,
     "elapsed time of a thread, waiting and sleeping included"},
};

// Each may be given once.
inline constexpr std::size_t kMostEvents = std::size(kEventTypes);

struct Event {
  const EventType* type = nullptr;
  std::uint64_t period_us = 0;
};

constexpr const EventType* event_type_named(std::string_view name) {
  for (const EventType& type : kEventTypes) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

}  // namespace culprit::protocol
