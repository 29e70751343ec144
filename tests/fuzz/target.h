// What each NAME_fuzz.cpp defines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culprit::fuzz {

// Valid inputs, from which mutation starts.
std::vector<std::string> seeds();

// Feeds `input` to the parser. It may throw InputError or UsageError; anything else is a finding.
void parse(std::string_view input);

}  // namespace culprit::fuzz
