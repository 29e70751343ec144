#include "common/base/text.h"

#include <catch2/catch.hpp>
#include <random>

using namespace culprit;

TEST_CASE("the nearest name is offered only when it is close") {
  constexpr std::string_view kNames[] = {"CPUTIME", "REALTIME"};
  CHECK(nearest_name("cputime", kNames) == "CPUTIME");
  CHECK(nearest_name("RAELTIME", kNames) == "REALTIME");
  CHECK(nearest_name("real", kNames) == "REALTIME");
  CHECK(!nearest_name("bananas", kNames));
  CHECK(!nearest_name("", kNames));
}

TEST_CASE("printable keeps letters and disarms control characters") {
  CHECK(printable("caf\xc3\xa9 \xe2\x82\xac") == "caf\xc3\xa9 \xe2\x82\xac");
  CHECK(printable("a\x1b[2J\n") == "a\\x1b[2J\\x0a");
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
  CHECK(printable("\xff\xc3") == "\\xff\\xc3");
  CHECK(printable("\xed\xa0\x80") == "\\xed\\xa0\\x80");
}

TEST_CASE("any bytes survive the way through ASCII") {
  CHECK(to_ascii("caf\xc3\xa9 a\\b") == "caf\\xc3\\xa9 a\\b");
  std::mt19937 random{1};
  constexpr std::string_view kAwkward{"\\x4a\xc3\n\0", 7};
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 9, ' ');
    for (char& c : text) c = kAwkward[random() % kAwkward.size()];
    const std::string ascii = to_ascii(text);
    REQUIRE(std::all_of(ascii.begin(), ascii.end(), [](char c) { return c >= ' ' && c <= '~'; }));
    REQUIRE(from_ascii(ascii) == text);
  }
}

TEST_CASE("numbers are written and read plainly") {
  CHECK(counted(1, "rank") == "1 rank");
  CHECK(counted(1234567, "process", "processes") == "1,234,567 processes");
  CHECK(with_commas(100000) == "100,000");
  CHECK(parse_unsigned("42") == 42U);
  for (const char* bad : {"", "-1", "4 ", "1e3", "99999999999999999999"}) {
    CHECK(!parse_unsigned(bad));
  }
}
