#include "hpcrun/launcher/event_option.h"

#include <catch2/catch.hpp>

using namespace culprit::launcher;

TEST_CASE("a period is given in microseconds or as a rate") {
  const auto period_of = [](const std::string& text) {
    return parse_events({&text, 1})[0].period_us;
  };
  CHECK(period_of("REALTIME") == 5000);
  CHECK(period_of("CPUTIME@250") == 250);
  CHECK(period_of("CPUTIME@f1000") == 1000);
  CHECK(period_of("CPUTIME@f150") == 6667);
  CHECK(parse_events({})[0].type->name == "CPUTIME");
}
