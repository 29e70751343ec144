#pragma once

#include <initializer_list>
#include <string_view>

namespace culprit::core {

// Writes "hpcrun: " and the parts as one line to standard error, unless that has become another
// file since `set_run_folder`. Safe in a signal handler.
void say(std::initializer_list<std::string_view> parts);

// A thousand ranks tend to have the same problem. Only the first process of the run that has
// something to say about `subject` says it. `folder` stays in place.
void set_run_folder(const char* folder);
bool is_first_to_say(std::string_view subject);
void say_once_in_run(std::string_view subject, std::initializer_list<std::string_view> parts);

// The text for a system call's result, -errno. (strerror may allocate and take locks.)
std::string_view error_text(long result);

}  // namespace culprit::core
