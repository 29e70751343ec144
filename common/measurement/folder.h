// A measurement folder holds one subfolder for each host, with one log for each process.
#pragma once

#include <filesystem>
#include <vector>

namespace culprit::measurement {

// The logs in a measurement folder, ordered by path; or the path itself, if it is one log. Throws
// InputError, saying what the path is instead, if there is no log.
std::vector<std::filesystem::path> find_logs(const std::filesystem::path& input);

}  // namespace culprit::measurement
