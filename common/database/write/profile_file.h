// profile.db: values by profile.
#pragma once

#include <span>
#include <vector>

#include "common/base/bytes.h"
#include "common/database/metadata.h"
#include "common/database/write/container.h"

namespace culprit::database {

class ProfileFile {
 public:
  explicit ProfileFile(const std::filesystem::path& folder) : file_{folder, layout::kProfileFile} {}

  // Returns the profile's number. The first is 1.
  std::uint32_t add(std::span<const Identifier> identity, std::span<const Value> values);
  void finish(std::span<const Value> summary);

 private:
  layout::ProfileRecord write_values(std::span<const Value> values);

  ContainerFile file_;
  std::vector<layout::ProfileRecord> profiles_{1};  // `identity` counts from `identities_`
  ByteWriter identities_;
};

}  // namespace culprit::database
