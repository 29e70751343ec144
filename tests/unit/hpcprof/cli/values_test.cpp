#include "hpcprof/cli/values.h"

#include <catch2/catch.hpp>

#include "common/base/error.h"

using namespace culprit::hpcprof;
using culprit::UsageError;
using Lists = std::vector<std::string>;

TEST_CASE("ranks are chosen by numbers, ranges and steps") {
  const RankChoice choice{Lists{"1-2,5", "10-20:4", "28-"}};
  std::vector<std::uint32_t> chosen;
  for (std::uint32_t rank = 0; rank < 30; ++rank) {
    if (choice.has(rank)) chosen.push_back(rank);
  }
  CHECK(chosen == std::vector<std::uint32_t>{1, 2, 5, 10, 14, 18, 28, 29});
  for (const char* text : {"", "1,", "-1", "-", "3-2", "1-4:0", "1-4:", "1:2", "1-2-3", "a"}) {
    CHECK_THROWS_AS(RankChoice{Lists{text}}, UsageError);
  }
}

TEST_CASE("statistics add up, and 'none' starts over") {
  const auto extrema = parse_statistics(Lists{"stats,none", "sum,extrema"});
  CHECK((extrema.minimum && extrema.maximum && !extrema.mean && !extrema.variation));
  const auto normal = parse_statistics(Lists{"normal"});
  CHECK((normal.mean && normal.deviation && normal.variation && !normal.maximum));
  for (const char* text : {"none", "sum,none", "mean", "sum,"}) {
    CHECK_THROWS_AS(parse_statistics(Lists{text}), UsageError);
  }
}
