// What the commands throw. A message names the thing, the cause and the next step.
#pragma once

#include <stdexcept>

namespace culprit {

// A file, a folder or the system is at fault. The command exits with 1.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The command line is at fault. The command exits with 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace culprit
