// A structure as JSON: {"functions": [SCOPE...]}, with one function on each line.
#pragma once

#include <string>
#include <string_view>

#include "common/structure/structure.h"

namespace culprit::hpcstruct {

// How every such text starts.
inline constexpr std::string_view kJsonStart = "{\"functions\": [\n";

// Valid UTF-8: in names, control characters and stray bytes become the four characters \xNN.
std::string to_json(const structure::Structure& structure);

}  // namespace culprit::hpcstruct
