#pragma once

#include <vector>

#include "common/database/metadata.h"
#include "common/database/read/file.h"

namespace culprit::database {

// profile.db: values by profile. Each call reads only what it returns. Profile 0 is the summary of
// all others; `profile` must be below `count()`.
class ProfileReader {
 public:
  explicit ProfileReader(File file);

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(profiles_.size()); }
  [[nodiscard]] bool is_summary(std::uint32_t profile) const;
  [[nodiscard]] std::vector<Identifier> identity(std::uint32_t profile) const;

  // `metric` is the id of an Instance, or for a summary profile that of a Summary.
  [[nodiscard]] double value(std::uint32_t profile, std::uint32_t context_id,
                             std::uint16_t metric) const;
  // Ascending by context id. The tree need not have all of these contexts.
  [[nodiscard]] std::vector<Value> values(std::uint32_t profile, std::uint16_t metric) const;

 private:
  struct Block {
    Records<layout::ProfileIndexEntry> index;
    Records<layout::ProfileValue> values;
  };
  [[nodiscard]] Block block_of(std::uint32_t profile) const;
  [[nodiscard]] double value_in(const Block& block, std::uint64_t entry,
                                std::uint16_t metric) const;

  File file_;
  Records<layout::ProfileRecord> profiles_;
};

}  // namespace culprit::database
