#include "hpcrun/core/call_tree.h"

#include <catch2/catch.hpp>
#include <map>
#include <random>

using namespace culprit::core;

TEST_CASE("the tree counts as a map from whole paths would") {
  using Key = std::pair<std::vector<Frame>, std::uint32_t>;
  std::mt19937 random{1};
  CallTree tree;
  // Twice, since a tree is used again; and with enough nodes to need several segments.
  for (int life = 0; life < 2; ++life) {
    std::map<Key, std::uint64_t> expected;
    for (int sample = 0; sample < 20000; ++sample) {
      std::vector<Frame> path(1 + random() % 12);
      for (Frame& frame : path) frame = frame_at(2 + random() % 2, 0x1000 + random() % 2);
      const std::uint32_t event = random() % 2;
      const std::uint64_t weight = random() % 10000;
      expected[{path, event}] += weight;
      if (tree.add(path, event, 1, weight) == 0) FAIL("out of memory");
    }

    std::map<Key, std::uint64_t> found;
    std::uint64_t samples = 0;
    for (std::uint32_t i = 0; i < tree.cells().size(); ++i) {
      const CallTree::Cell& cell = tree.cells()[i];
      std::vector<Frame> path;
      for (auto node = cell.node; node != 0; node = tree.nodes()[node - 1].parent) {
        path.push_back(tree.nodes()[node - 1].frame);
      }
      found[{path, cell.event}] = cell.weight;
      samples += cell.samples;
    }
    CHECK(tree.nodes().size() > 20000);
    CHECK(samples == 20000);
    CHECK((found == expected));
    tree.clear();
  }
}
