#include "common/base/bytes.h"

#include <catch2/catch.hpp>
#include <random>

#include "common/record/checksum.h"

using namespace culprit;

TEST_CASE("numbers of every length are read back") {
  std::mt19937_64 random{1};
  for (int bits = 0; bits < 64; ++bits) {
    const std::uint64_t number = random() >> bits;
    ByteWriter out;
    out.varint(number);
    ByteReader in{out.bytes()};
    REQUIRE(in.varint() == number);
    REQUIRE(in.at_end());
  }
}

TEST_CASE("a reader never leaves its bytes") {
  const ByteReader in{"\x05xyz"};
  CHECK_THROWS_AS(ByteReader{in}.sized(), FormatError);
  CHECK_THROWS_AS(ByteReader{in}.c_string(), FormatError);
  CHECK_THROWS_AS(in.at(1).take(UINT64_MAX), FormatError);
  CHECK_THROWS_AS(in.at(5), FormatError);
  CHECK_THROWS_AS(ByteReader{std::string(11, '\xff')}.varint(), FormatError);
}

TEST_CASE("the checksum is the standard CRC-32") {
  CHECK(record::checksum("") == 0);
  CHECK(record::checksum("123456789") == 0xcbf43926);
}
