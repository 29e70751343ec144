#pragma once

#include "common/database/metadata.h"
#include "common/database/read/file.h"

namespace culprit::database {

// All of meta.db. Contexts come in preorder, so that each subtree is one run of them. Scopes and
// statistics that format 4.0 does not define are left out.
Metadata read_metadata(const File& file);

}  // namespace culprit::database
