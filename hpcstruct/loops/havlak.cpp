// Havlak's algorithm ("Nesting of Reducible and Irreducible Loops", TOPLAS 19(4), 1997).
//
// Number the nodes in depth-first order. An edge to an ancestor is a back edge, and its target is a
// header. The header's loop is those of its descendants that reach it without leaving them. Headers
// are taken from the last to the first, so inner loops are found first; each then collapses into
// its header, and counts as one node for the loops around it.
//
//   a -> b <-> c     The loop {b, c} is irreducible: `a` enters it at both nodes. Its header is
//   a -> c           the one searched first, b, and the edge a -> c is handed on to that header.
#include "hpcstruct/loops/havlak.h"

#include <algorithm>
#include <numeric>

namespace culprit::hpcstruct {
namespace {

constexpr std::uint32_t kUnvisited = UINT32_MAX;

struct SearchOrder {
  std::vector<std::uint32_t> number_of;        // by node
  std::vector<std::uint32_t> node_of;          // by number
  std::vector<std::uint32_t> last_descendant;  // by number

  [[nodiscard]] bool is_ancestor(std::uint32_t above, std::uint32_t below) const {
    return above <= below && below <= last_descendant[above];
  }
};

SearchOrder search_depth_first(const Graph& graph, std::uint32_t entry) {
  SearchOrder order{.number_of = std::vector(graph.size(), kUnvisited),
                    .last_descendant = std::vector<std::uint32_t>(graph.size())};
  std::vector<std::pair<std::uint32_t, std::size_t>> path;  // a node, and its successors taken
  const auto visit = [&](std::uint32_t node) {
    if (order.number_of[node] != kUnvisited) return;
    order.number_of[node] = order.node_of.size();
    order.node_of.push_back(node);
    path.emplace_back(node, 0);
  };
  const auto search_from = [&](std::uint32_t root) {
    visit(root);
    while (!path.empty()) {
      auto& [node, taken] = path.back();
      if (taken < graph[node].size()) {
        visit(graph[node][taken++]);
      } else {
        order.last_descendant[order.number_of[node]] = order.node_of.size() - 1;
        path.pop_back();
      }
    }
  };
  search_from(entry);
  for (std::uint32_t root = 0; root < graph.size(); ++root) search_from(root);
  return order;
}

// Works on depth-first numbers, not on nodes.
class LoopFinder {
 public:
  LoopFinder(const Graph& graph, std::uint32_t entry)
      : order_{search_depth_first(graph, entry)},
        back_sources_(graph.size()),
        other_sources_(graph.size()),
        collapsed_into_(graph.size()) {
    std::iota(collapsed_into_.begin(), collapsed_into_.end(), 0);
    for (std::uint32_t from = 0; from < graph.size(); ++from) {
      for (const std::uint32_t successor : graph[order_.node_of[from]]) {
        const std::uint32_t to = order_.number_of[successor];
        (order_.is_ancestor(to, from) ? back_sources_ : other_sources_)[to].push_back(from);
      }
    }
    forest_.innermost.assign(graph.size(), kNoLoop);
  }

  LoopForest run() {
    for (auto header = static_cast<std::uint32_t>(back_sources_.size()); header-- > 0;) {
      if (!back_sources_[header].empty()) collapse_loop(header);
    }
    return std::move(forest_);
  }

 private:
  std::uint32_t representative(std::uint32_t number) {
    while (collapsed_into_[number] != number) {
      number = collapsed_into_[number] = collapsed_into_[collapsed_into_[number]];
    }
    return number;
  }

  void collapse_loop(std::uint32_t header) {
    const auto loop = static_cast<std::uint32_t>(forest_.loops.size());
    forest_.loops.push_back({.header = order_.node_of[header]});
    forest_.innermost[order_.node_of[header]] = loop;
    std::vector<std::uint32_t> pending = std::move(back_sources_[header]);
    std::vector<std::uint32_t>& entries = other_sources_[header];
    while (!pending.empty()) {
      const std::uint32_t member = representative(pending.back());
      pending.pop_back();
      if (member == header) continue;
      if (!order_.is_ancestor(header, member)) {
        entries.push_back(member);
        continue;
      }
      collapsed_into_[member] = header;
      std::uint32_t& inner = forest_.innermost[order_.node_of[member]];
      (inner == kNoLoop ? inner : forest_.loops[inner].parent) = loop;
      const std::vector<std::uint32_t> sources = std::move(other_sources_[member]);
      pending.insert(pending.end(), sources.begin(), sources.end());
    }
    std::sort(entries.begin(), entries.end());
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  }

  SearchOrder order_;
  Graph back_sources_;
  Graph other_sources_;
  std::vector<std::uint32_t> collapsed_into_;
  LoopForest forest_;
};

}  // namespace

LoopForest find_loops(const Graph& graph, std::uint32_t entry) {
  return graph.empty() ? LoopForest{} : LoopFinder{graph, entry}.run();
}

}  // namespace culprit::hpcstruct
