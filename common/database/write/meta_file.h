#pragma once

#include <string>

#include "common/database/metadata.h"

namespace culprit::database {

// The whole of meta.db.
std::string encode_meta_file(const Metadata& metadata);

}  // namespace culprit::database
