#include "common/base/parallel.h"

#include <catch2/catch.hpp>
#include <stdexcept>

using namespace culprit;

TEST_CASE("each item is visited once") {
  std::vector<int> visits(1000);
  parallel_for(visits.size(), 4, [&](std::size_t i, unsigned) { ++visits[i]; });
  CHECK(visits == std::vector<int>(1000, 1));
}

TEST_CASE("the failure of the lowest index is the one reported") {
  const auto fail_from_ten = [](std::size_t i, unsigned) {
    if (i >= 10) throw std::runtime_error(std::to_string(i));
  };
  CHECK_THROWS_WITH(parallel_for(1000, 4, fail_from_ten), "10");
}
