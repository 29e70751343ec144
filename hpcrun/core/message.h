#pragma once

#include <initializer_list>
#include <string_view>

namespace culprit::core {

// Writes "hpcrun: " and the parts as one line to standard error. Safe in a signal handler.
void say(std::initializer_list<std::string_view> parts);

// The text for a system call's result, -errno. (strerror may allocate and take locks.)
std::string_view error_text(long result);

}  // namespace culprit::core
