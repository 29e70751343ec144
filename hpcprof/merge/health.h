#pragma once

#include <span>

#include "common/database/run_facts.h"
#include "hpcprof/ingest/process.h"

namespace culprit::hpcprof {

// What ran and how well it was measured: all the facts but hosts and warnings. `processes` are in
// profile order, and there is at least one.
database::RunFacts describe_run(std::span<const Process> processes);

}  // namespace culprit::hpcprof
