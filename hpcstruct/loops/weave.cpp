// Each fragment of code has a chain of inlined calls and a chain of loops. Every loop has been
// placed in one body, so the two chains interleave in one way:
//
//   calls: sweep > relax_row > blend       loops: rows (in sweep) > columns (in relax_row)
//   path:  sweep > rows > relax_row > columns > blend
//
// Scopes with the same source under the same parent are one scope. That joins the copies which
// unrolling, peeling and versioning make of a loop or a call. A caller's instruction that was moved
// into a callee's loop stays with the caller: without its loops, a path is exactly DWARF's chain.
#include "hpcstruct/loops/weave.h"

#include <map>
#include <tuple>

#include "common/structure/ranges.h"
#include "hpcstruct/loops/placement.h"

namespace culprit::hpcstruct {
namespace {

using structure::Scope;
using structure::ScopeKind;

void append_line(std::vector<structure::LineRange>& lines, const SourceRange& code) {
  if (code.source == SourceLine{}) return;
  if (!lines.empty() && lines.back().source == code.source &&
      lines.back().range.past_last == code.range.first) {
    lines.back().range.past_last = code.range.past_last;
  } else {
    lines.push_back({code.range, code.source});
  }
}

class Weaver {
 public:
  Weaver(const SourceMap& map, const MachineLoops& loops, std::vector<LoopPlace> places)
      : map_{map}, loops_{loops.loops}, places_{std::move(places)} {
    nodes_.push_back({.scope = {.source = map.bodies[0].definition}});
  }

  // Fragments must come in ascending order.
  void add(const Fragment& fragment) {
    std::uint32_t loop = fragment.loop;
    while (loop != kNoLoop && !map_.is_within(fragment.code.body, places_[loop].body)) {
      loop = loops_[loop].parent;
    }
    std::size_t node = node_for(loop, fragment.code.body);
    append_line(nodes_[node].scope.lines, fragment.code);
    for (;; node = nodes_[node].parent) {
      structure::append_range(nodes_[node].scope.ranges, fragment.code.range);
      if (node == 0) break;
    }
  }

  Scope finish() {
    // A node comes after its parent, so going backwards each is whole when it moves.
    for (std::size_t node = nodes_.size(); node-- > 0;) {
      Scope& scope = nodes_[node].scope;
      std::reverse(scope.children.begin(), scope.children.end());
      if (scope.kind == ScopeKind::Inlined) scope.entry = scope.ranges.front().first;
      if (node > 0) nodes_[nodes_[node].parent].scope.children.push_back(std::move(scope));
    }
    return std::move(nodes_[0].scope);
  }

 private:
  struct Node {
    std::size_t parent = 0;
    Scope scope;
  };
  // The parent, the kind, a file and a line, and the header of a loop without a line or the name of
  // a callee.
  using Identity = std::tuple<std::size_t, ScopeKind, std::uint32_t, std::uint32_t, std::uint64_t,
                              std::string_view>;

  // The scope for code of `body` in `loop`, whose own body is that one or an ancestor.
  std::size_t node_for(std::uint32_t loop, std::uint32_t body) {
    if (loop == kNoLoop && body == 0) return 0;
    const auto [known, is_new] = node_by_position_.try_emplace({loop, body});
    if (!is_new) return known->second;
    if (loop != kNoLoop && body == places_[loop].body) return known->second = loop_node(loop);
    return known->second = inlined_node(node_for(loop, map_.bodies[body].parent), body);
  }

  std::size_t loop_node(std::uint32_t loop) {
    const LoopPlace& place = places_[loop];
    const std::uint32_t outer = loops_[loop].parent;
    const std::size_t parent = node_for(outer, place.body);
    const bool has_line = place.source.line != 0;
    // Jump threading splits one loop into nested cycles that share their test, and OpenMP into
    // one over its chunks and one within a chunk.
    if (has_line && outer != kNoLoop && places_[outer] == place) return parent;
    const std::uint64_t header = loops_[loop].header;
    return child(
        {parent, ScopeKind::Loop, place.source.file, place.source.line, has_line ? 0 : header, ""},
        {.kind = ScopeKind::Loop, .source = place.source, .entry = header});
  }

  std::size_t inlined_node(std::size_t parent, std::uint32_t body) {
    const Body& call = map_.bodies[body];
    return child(
        {parent, ScopeKind::Inlined, call.call_site.file, call.call_site.line, 0, call.name},
        {.kind = ScopeKind::Inlined,
         .name = std::string{call.name},
         .source = call.definition,
         .call_site = call.call_site});
  }

  std::size_t child(const Identity& identity, Scope scope) {
    const auto [known, is_new] = node_by_identity_.try_emplace(identity, nodes_.size());
    if (is_new) nodes_.push_back({std::get<0>(identity), std::move(scope)});
    return known->second;
  }

  const SourceMap& map_;
  const std::vector<MachineLoop>& loops_;
  std::vector<LoopPlace> places_;
  std::vector<Node> nodes_;
  std::map<Identity, std::size_t> node_by_identity_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> node_by_position_;  // loop, body
};

}  // namespace

Scope weave(const SourceMap& map, const MachineLoops& loops) {
  const std::vector<Fragment> fragments = split_into_fragments(map, loops);
  Weaver weaver{map, loops, place_loops(map, loops, fragments)};
  for (const Fragment& fragment : fragments) weaver.add(fragment);
  return weaver.finish();
}

}  // namespace culprit::hpcstruct
