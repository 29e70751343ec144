#pragma once

#include <vector>

#include "common/database/read/file.h"

namespace culprit::database {

struct ValueInProfile {
  std::uint32_t profile = 0;
  double value = 0;
};

// cct.db: the measured profiles' values by context. Each call reads only what it returns.
class ContextReader {
 public:
  ContextReader(File file, std::uint32_t profile_count);

  // Ascending by profile; a profile without a value is left out. `metric` is an Instance's id.
  [[nodiscard]] std::vector<ValueInProfile> values(std::uint32_t context_id,
                                                   std::uint16_t metric) const;

 private:
  File file_;
  std::uint32_t profile_count_;
  Records<layout::ContextValuesRecord> contexts_;
};

}  // namespace culprit::database
