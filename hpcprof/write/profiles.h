// The second pass over the logs: each thread becomes a profile and a trace.
#pragma once

#include "common/database/writer.h"
#include "hpcprof/ingest/survey.h"
#include "hpcprof/merge/identities.h"

namespace culprit::hpcprof {

// Logs are worked on in parallel, a few at a time, and their profiles written in order.
void write_profiles(const Survey& survey, const Identities& identities,
                    std::span<const std::uint32_t> context_of_step,
                    const database::Metadata& metadata, unsigned jobs, database::Writer& writer);

}  // namespace culprit::hpcprof
