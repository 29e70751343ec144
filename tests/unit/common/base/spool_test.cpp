#include "common/base/spool.h"

#include <catch2/catch.hpp>

#include "tests/unit/scratch_folder.h"

using namespace culprit;

TEST_CASE("a spool fills its memory, then lent room, then a file of its own") {
  const ScratchFolder folder;
  const OpenFile lender{folder.path(), OpenFile::kScratch};
  lender.write_at(0, "..........");
  Spool spool{folder.path(), 3, &lender};
  Spool::Room room{.position = 2, .bytes = 6};
  using Place = Spool::Place;
  const std::pair<std::string_view, Place> expected[] = {{"abc", Place::Memory},
                                                         {"defg", Place::Lent},
                                                         {"hij", Place::OwnFile},
                                                         {"kl", Place::Lent},
                                                         {"m", Place::OwnFile}};
  std::vector<Spool::Piece> pieces;
  for (const auto& [bytes, place] : expected) pieces.push_back(spool.add(bytes, &room));
  std::string buffer;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    CHECK(pieces[i].place == expected[i].second);
    CHECK(spool.read(pieces[i], buffer) == expected[i].first);
  }
  std::string lent(10, '\0');
  CHECK(lender.read_at(0, lent) == lent.size());
  CHECK(lent == "..defgkl..");
}
