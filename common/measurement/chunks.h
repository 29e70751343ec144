#pragma once

#include "common/base/bytes.h"
#include "common/measurement/log.h"

namespace culprit::measurement {

// Adds one chunk to `log`. If it throws FormatError, all references in `log` are still sound.
void apply_chunk(const record::ChunkHeader& header, ByteReader payload, Log& log);

}  // namespace culprit::measurement
