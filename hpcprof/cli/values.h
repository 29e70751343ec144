// The values of hpcprof's options. Each parser throws UsageError.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/database/statistics_choice.h"

namespace culprit::hpcprof {

// Each list is of words with commas. As in HPCToolkit, they add to the sum, and "none" starts over.
database::StatisticsChoice parse_statistics(std::span<const std::string> lists);

class RankChoice {
 public:
  // Each list is like "0-3,7,64-1023:64".
  explicit RankChoice(std::span<const std::string> lists);

  [[nodiscard]] bool has(std::uint32_t rank) const;

 private:
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::uint64_t step = 1;
  };

  std::vector<Range> ranges_;
};

}  // namespace culprit::hpcprof
