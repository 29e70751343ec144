// The second unwinder. libunwind takes the loader's lock in a signal handler, which can deadlock,
// so it is never the default. It is loaded privately: linked or preloaded, it would take over the
// program's C++ exception handling.
#pragma once

#include <ucontext.h>

#include <span>

#include "hpcrun/core/unwind/walker.h"

namespace culprit::core {

using SecondUnwinder = Walk (*)(const ucontext_t& interrupted, std::span<Frame> frames);

// Null if libunwind is not installed, or was not there when Culprit was built.
// Not for a signal handler.
SecondUnwinder load_libunwind();

}  // namespace culprit::core
