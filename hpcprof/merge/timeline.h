// From a thread's traced samples to its line in the database.
//
// A sample accounts for the time *before* it, while an entry of the database holds until the next.
// So each entry starts where the sample's share of time began. Where samples account for much less
// than the time between them, the thread was off the processor, and the line shows it as idle.
#pragma once

#include <span>
#include <vector>

#include "common/database/metadata.h"
#include "common/measurement/log.h"

namespace culprit::hpcprof {

// Draws on REALTIME if that was measured, otherwise on the first event.
std::vector<database::TraceSample> timeline(const measurement::ProcessFacts& process,
                                            const measurement::Thread& thread,
                                            std::span<const std::uint32_t> context_of_node);

}  // namespace culprit::hpcprof
