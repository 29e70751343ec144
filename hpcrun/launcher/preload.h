#pragma once

#include <filesystem>

namespace culprit::launcher {

// The agent of this installation, found from where hpcrun itself lies. Throws InputError.
std::filesystem::path find_agent();

// Sets the environment so that the loader puts the agent into every program started from now on.
void preload(const std::filesystem::path& agent);

}  // namespace culprit::launcher
