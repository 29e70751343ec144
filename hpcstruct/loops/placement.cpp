// Debug information knows nothing of loops, and optimisers move instructions across the borders of
// loops and of inlined calls. Branches and calls stay where they were written, so they decide.
//
// The body: the innermost one that has all of the loop's branches, calls and inner loops. In
// `while (!done()) work();` the only branch may be within `done`, so a body that has less than half
// of the loop's code gives way to its caller.
//
// The line: a `for` or `while` tests its condition above its statements, so it is the first line
// among the loop's tests. A test within an inlined call counts as the line of that call.
//
// GCC gives the test of an `omp for` no line, so it seems to have that of whatever precedes it,
// often an inner loop. Such a loop takes the line of the calls that hand out its iterations. Where
// the optimiser has moved those away, it shows by having the very place of a loop within it.
#include "hpcstruct/loops/placement.h"

#include <map>
#include <optional>
#include <tuple>

#include "common/structure/ranges.h"

namespace culprit::hpcstruct {
namespace {

struct Evidence {
  std::optional<std::uint32_t> body;                     // has all landmarks seen so far
  std::map<std::uint32_t, std::uint64_t> bytes_by_body;  // with those of inner loops
  std::vector<const SourceRange*> own_code;

  void include(const SourceMap& map, std::uint32_t other) {
    body = map.common_ancestor(body.value_or(other), other);
  }
};

const SourceRange& source_at(const SourceMap& map, std::uint64_t address) {
  return *structure::find_range(map.ranges, address);
}

bool has_half(const SourceMap& map, std::uint32_t body, const Evidence& evidence) {
  std::uint64_t inside = 0;
  std::uint64_t outside = 0;
  for (const auto& [other, bytes] : evidence.bytes_by_body) {
    (map.is_within(other, body) ? inside : outside) += bytes;
  }
  return inside >= outside;
}

std::uint32_t choose_body(const SourceMap& map, const MachineLoop& loop, Evidence& evidence) {
  for (const std::uint64_t address : loop.landmarks) {
    const SourceRange& code = source_at(map, address);
    if (code.source.line != 0) evidence.include(map, code.body);
  }
  std::uint32_t body = evidence.body.value_or(source_at(map, loop.header).body);
  while (body != 0 && !has_half(map, body, evidence)) body = map.bodies[body].parent;
  return body;
}

// Where `code` stands in the text of `body`; line 0 if it is not part of it.
LoopPlace seen_from(const SourceMap& map, std::uint32_t body, const SourceRange& code) {
  LoopPlace place{code.body, code.source, code.column};
  while (place.body > body) {
    const Body& call = map.bodies[place.body];
    place = {call.parent, call.call_site, call.call_column};
  }
  return place.body == body ? place : LoopPlace{body};
}

LoopPlace first_line(const SourceMap& map, std::uint32_t body,
                     const std::vector<const SourceRange*>& candidates) {
  const SourceLine definition = map.bodies[body].definition;
  const auto order = [&](const LoopPlace& place) {
    const bool is_stray =
        place.source.file != definition.file || place.source.line < definition.line;
    return std::tuple{place.source.line == 0, is_stray, place.source.line, place.column};
  };
  LoopPlace first{body};
  for (const SourceRange* code : candidates) {
    const LoopPlace place = seen_from(map, body, *code);
    if (place.source.line != 0 && order(place) < order(first)) first = place;
  }
  return first;
}

LoopPlace place_loop(const SourceMap& map, const MachineLoop& loop, Evidence& evidence) {
  const std::uint32_t body = choose_body(map, loop, evidence);
  std::vector<const SourceRange*> tests;
  tests.reserve(loop.tests.size());
  for (const std::uint64_t address : loop.tests) tests.push_back(&source_at(map, address));
  const LoopPlace place = first_line(map, body, tests);
  return place.source.line != 0 ? place : first_line(map, body, evidence.own_code);
}

// GCC's calls have one place, unlike those of a program that divides the work by itself.
LoopPlace place_at_handout(const SourceMap& map, Handout handout, const LoopPlace& by_tests) {
  const SourceRange& first = source_at(map, handout.first_call);
  const SourceRange& last = source_at(map, handout.last_call);
  if (first.source != last.source || first.column != last.column) return by_tests;
  const LoopPlace place = seen_from(map, map.common_ancestor(by_tests.body, last.body), last);
  return place.source.line != 0 ? place : by_tests;
}

// Nested cycles are one loop of the source if the test at their place ends both.
bool share_their_test(const SourceMap& map, const MachineLoop& inner, const MachineLoop& outer,
                      const LoopPlace& place) {
  return std::ranges::any_of(inner.tests, [&](std::uint64_t test) {
    return std::ranges::binary_search(outer.tests, test) &&
           seen_from(map, place.body, source_at(map, test)) == place;
  });
}

// For each loop, whether it has the place of a different loop within it.
std::vector<bool> find_borrowed_places(const SourceMap& map, const MachineLoops& loops,
                                       const std::vector<LoopPlace>& places) {
  std::vector<bool> borrowed(places.size());
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (places[index].source.line == 0 || loops.sharing[index].handout) continue;
    const MachineLoop& inner = loops.loops[index];
    for (auto outer = inner.parent; outer != kNoLoop; outer = loops.loops[outer].parent) {
      if (places[outer] == places[index] &&
          !share_their_test(map, inner, loops.loops[outer], places[index])) {
        borrowed[outer] = true;
      }
    }
  }
  return borrowed;
}

// The nearest guard that stands above `borrowed` and below `around`.
std::optional<LoopPlace> place_at_guard(const SourceMap& map, const WorkSharing& loop,
                                        const LoopPlace& borrowed, SourceLine around) {
  for (const std::uint64_t guard : loop.guards) {
    const LoopPlace place = seen_from(map, borrowed.body, source_at(map, guard));
    if (place.source.file == around.file && place.source.line > around.line &&
        place.source.line < borrowed.source.line) {
      return place;
    }
  }
  return std::nullopt;
}

void replace_borrowed_places(const SourceMap& map, const MachineLoops& loops,
                             std::vector<LoopPlace>& places) {
  const std::vector<bool> borrowed = find_borrowed_places(map, loops, places);
  for (std::size_t index = places.size(); index-- > 0;) {
    if (!borrowed[index]) continue;
    LoopPlace& place = places[index];
    const std::uint32_t parent = loops.loops[index].parent;
    const bool is_nested = parent != kNoLoop && places[parent].body == place.body;
    const LoopPlace start{place.body, map.bodies[place.body].definition};
    const SourceLine around = is_nested ? places[parent].source : start.source;
    if (is_nested && loops.sharing[parent].handout) {
      place = places[parent];  // it runs through one chunk of `schedule(static, N)`
    } else if (const auto guard = place_at_guard(map, loops.sharing[index], place, around)) {
      place = *guard;
    } else if (start.source.line != 0 &&
               (parent == kNoLoop ? place.body == 0 : loops.sharing[parent].has_barrier)) {
      place = start;
    }
  }
}

}  // namespace

std::vector<Fragment> split_into_fragments(const SourceMap& map, const MachineLoops& loops) {
  std::vector<Fragment> fragments;
  auto next = loops.ranges.begin();
  for (SourceRange rest : map.ranges) {
    while (rest.range.first < rest.range.past_last) {
      while (next != loops.ranges.end() && next->range.past_last <= rest.range.first) ++next;
      Fragment fragment{rest};
      if (next != loops.ranges.end()) {
        const bool inside = next->range.first <= rest.range.first;
        if (inside) fragment.loop = next->loop;
        fragment.code.range.past_last =
            std::min(rest.range.past_last, inside ? next->range.past_last : next->range.first);
      }
      fragments.push_back(fragment);
      rest.range.first = fragment.code.range.past_last;
    }
  }
  return fragments;
}

std::vector<LoopPlace> place_loops(const SourceMap& map, const MachineLoops& loops,
                                   const std::vector<Fragment>& fragments) {
  std::vector<Evidence> evidence(loops.loops.size());
  for (const auto& [code, loop] : fragments) {
    if (loop == kNoLoop) continue;
    evidence[loop].own_code.push_back(&code);
    if (code.source.line == 0) continue;
    evidence[loop].bytes_by_body[code.body] += code.range.past_last - code.range.first;
  }
  std::vector<LoopPlace> places(loops.loops.size());
  for (std::size_t index = 0; index < places.size(); ++index) {
    const MachineLoop& loop = loops.loops[index];
    Evidence own = std::move(evidence[index]);
    if (own.own_code.empty()) continue;  // it lay too deep, and has joined its parent
    places[index] = place_loop(map, loop, own);
    if (const auto handout = loops.sharing.empty() ? std::nullopt : loops.sharing[index].handout) {
      places[index] = place_at_handout(map, *handout, places[index]);
    }
    if (loop.parent == kNoLoop) continue;
    Evidence& outer = evidence[loop.parent];
    outer.include(map, places[index].body);
    for (const auto& [body, bytes] : own.bytes_by_body) outer.bytes_by_body[body] += bytes;
  }
  if (!loops.sharing.empty()) replace_borrowed_places(map, loops, places);
  return places;
}

}  // namespace culprit::hpcstruct
