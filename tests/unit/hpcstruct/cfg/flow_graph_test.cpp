#include "hpcstruct/cfg/flow_graph.h"

#include <catch2/catch.hpp>

namespace culprit::hpcstruct {

TEST_CASE("blocks end at branches, tail calls and calls that do not return") {
  const std::vector<Instruction> code{{10, 900, 2, Flow::Call},
                                      {12, 18, 2, Flow::Branch},
                                      {14, 666, 2, Flow::Call},
                                      {16, 900, 2, Flow::Jump},
                                      {18, 0, 2, Flow::ComputedJump}};
  const FlowGraph graph =
      build_flow_graph(code, 10,
                       {[](const Instruction& call) { return call.target != 666; },
                        [](std::size_t) {
                          return std::vector<std::uint64_t>{10, 16};
                        }});
  CHECK(graph.successors == Graph{{1, 3}, {}, {}, {0, 2}});
  CHECK(graph.blocks.at(0).size() == 2);
}

TEST_CASE("control does not fall from a cold part into the body") {
  const std::vector<Instruction> code{{10, 0, 2, Flow::Next}, {50, 10, 2, Flow::Branch}};
  const FlowGraph graph = build_flow_graph(code, 50, {});
  CHECK(graph.successors == Graph{{}, {0}});
  CHECK(graph.entry == 1);
}

TEST_CASE("only a jump backwards within the function can close a cycle") {
  CHECK(may_have_cycle(std::vector<Instruction>{{10, 10, 2, Flow::Jump}}));
  CHECK_FALSE(may_have_cycle(std::vector<Instruction>{{10, 4, 2, Flow::Jump}}));
  CHECK_FALSE(may_have_cycle(std::vector<Instruction>{{10, 10, 2, Flow::Call}}));
}

}  // namespace culprit::hpcstruct
