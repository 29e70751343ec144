#include "hpcrun/agent/wrapper.h"

#include <dlfcn.h>

#include <span>

extern "C" [[gnu::visibility("hidden")]] culprit::agent::NextFunction __start_culprit_next[],
    __stop_culprit_next[];

namespace culprit::agent {

void* NextFunction::find() { return address = dlsym(RTLD_NEXT, name); }

void find_next_functions() {
  for (NextFunction& function : std::span{__start_culprit_next, __stop_culprit_next})
    function.get();
}

}  // namespace culprit::agent
