// Lines for the user, on standard error. Safe to call from several threads.
#pragma once

#include <string_view>

namespace culprit {

// The name that starts each line. `name` must outlive all messages.
void set_command_name(std::string_view name);

// Prints "COMMAND: TEXT", with control characters made harmless.
void say(std::string_view text);

// Prints "COMMAND: warning: TEXT".
void warn(std::string_view text);

}  // namespace culprit
