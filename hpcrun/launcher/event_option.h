#pragma once

#include <span>
#include <string>
#include <vector>

#include "hpcrun/protocol/events.h"

namespace culprit::launcher {

// Each text is EVENT, EVENT@PERIOD (microseconds) or EVENT@fHZ. Without any, the default event.
// Throws UsageError.
std::vector<protocol::Event> parse_events(std::span<const std::string> texts);

// What `hpcrun -L` prints.
std::string list_events();

}  // namespace culprit::launcher
