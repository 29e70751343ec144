// Which code a measurement touched, for those who need nothing else from it.
#pragma once

#include <filesystem>

#include "common/measurement/binary.h"

namespace culprit::measurement {

// Reads every log in a measurement folder. A damaged log costs a warning. Throws InputError if
// the folder is empty or not a measurement.
AddressesByBinary read_addresses(const std::filesystem::path& folder, unsigned jobs);

}  // namespace culprit::measurement
