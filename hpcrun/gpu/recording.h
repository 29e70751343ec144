// The agent's side of the Recorder: what a back end hands over goes into the log.
#pragma once

#include <string_view>

#include "hpcrun/gpu/recorder.h"

namespace culprit::gpu {

// `options` are as in core::ProcessDescription.
const Recorder* start_recorder(Backend backend, const std::string_view& options);

}  // namespace culprit::gpu
