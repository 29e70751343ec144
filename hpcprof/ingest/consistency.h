// What can be wrong with a set of logs although each is sound. Both functions return warnings.
#pragma once

#include <span>

#include "hpcprof/ingest/process.h"

namespace culprit::hpcprof {

// Of several copies of one process's log, keeps the longest.
std::vector<std::string> drop_duplicates(std::vector<Process>& processes);

// Finds runs that share a folder, ranks that left no log, and threads that were not sampled.
std::vector<std::string> check_runs(std::span<const Process> processes,
                                    std::span<const std::filesystem::path> inputs);

}  // namespace culprit::hpcprof
