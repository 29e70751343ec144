// What unwinding needs from the C library and the loader. Not for a signal handler.
#pragma once

#include "hpcrun/core/modules/image.h"

namespace culprit::core {

// Once, before the first walk.
void set_up_unwinding(bool use_memory_map);

// The room reserved for the stack of the process's first thread.
Extent first_stack();

}  // namespace culprit::core
