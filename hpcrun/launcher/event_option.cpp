#include "hpcrun/launcher/event_option.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/base/text.h"

namespace culprit::launcher {
namespace {

using protocol::Event;
using protocol::kEventTypes;

constexpr std::uint64_t kMicrosecondsInSecond = 1'000'000;
constexpr std::uint64_t kDefaultPeriodUs = 5000;
// Delivering a signal can take 30 microseconds; much faster, and the program would stand still.
constexpr std::uint64_t kShortestPeriodUs = 50;
constexpr std::uint64_t kLongestPeriodUs = 3600 * kMicrosecondsInSecond;

const protocol::EventType& parse_type(std::string_view name) {
  if (const auto* type = protocol::event_type_named(name)) return *type;
  const std::string thing = "unknown event '" + std::string{name} + "'";
  if (name == "WALLCLOCK") throw UsageError(thing + "; did you mean 'REALTIME'?");
  std::vector<std::string_view> names;
  for (const auto& type : kEventTypes) names.push_back(type.name);
  throw UsageError(thing + suggestion(name, names, "'hpcrun -L' lists the events"));
}

std::uint64_t parse_period(std::string_view text, const std::string& whole) {
  const bool is_rate = text.starts_with('f');
  std::uint64_t period = parse_unsigned(text.substr(is_rate ? 1 : 0)).value_or(0);
  if (is_rate && period != 0) period = (kMicrosecondsInSecond + period / 2) / period;
  if (period >= kShortestPeriodUs && period <= kLongestPeriodUs) return period;
  throw UsageError("event '" + whole + "' has no usable period; after the @ give from " +
                   std::to_string(kShortestPeriodUs) + " to " + std::to_string(kLongestPeriodUs) +
                   " microseconds (@5000), or from 1 to " +
                   std::to_string(kMicrosecondsInSecond / kShortestPeriodUs) +
                   " samples a second (@f200)");
}

Event parse_event(const std::string& text) {
  const std::size_t at = text.find('@');
  const auto& type = parse_type(std::string_view{text}.substr(0, at));
  return {&type, at == text.npos ? kDefaultPeriodUs : parse_period(text.substr(at + 1), text)};
}

}  // namespace

std::vector<Event> parse_events(std::span<const std::string> texts) {
  std::vector<Event> events;
  for (const std::string& text : texts) {
    const Event event = parse_event(text);
    if (std::ranges::find(events, event.type, &Event::type) != events.end()) {
      throw UsageError("event '" + std::string{event.type->name} + "' is given twice; keep one");
    }
    events.push_back(event);
  }
  if (events.empty()) events.push_back({&kEventTypes[0], kDefaultPeriodUs});
  return events;
}

std::string list_events() {
  std::string text;
  for (const auto& type : kEventTypes) {
    std::string name{type.name};
    name.resize(10, ' ');
    text += name + std::string{type.about} + "\n";
  }
  return text +
         "\nAdd @PERIOD in microseconds or @fRATE in samples a second; the default is @f200.\n"
         "CPUTIME fires no faster than the kernel's tick, commonly 100 to 1000 times a second.\n"
         "This version has no counter, MPI or GPU events.\n";
}

}  // namespace culprit::launcher
