// The loops that GCC makes of `omp for` and `omp do`, recognised by their calls to its runtime.
#pragma once

#include "hpcstruct/loops/machine_loops.h"

namespace culprit::hpcstruct {

// One for each loop of `forest`; none if the function does not share out work.
std::vector<WorkSharing> find_work_sharing(const FlowGraph& graph, const LoopForest& forest,
                                           const CalleeName& callee_name);

}  // namespace culprit::hpcstruct
