#include "hpcview/query/views.h"

#include <algorithm>
#include <tuple>

namespace culprit::query {
namespace {

bool has_cost(const Costs& costs, std::uint32_t context) {
  return costs.inclusive(context) != 0 || costs.exclusive(context) != 0;
}

bool is_line(const Tree& tree, std::uint32_t context) {
  return tree[context].kind == database::ContextKind::Line && !tree.is_frame(context);
}

// Visits the children that have a cost, and in place of a blank line its own children.
template <typename Visit>
void for_each_shown_child(const Costs& costs, std::uint32_t parent, Visit visit) {
  const Tree& tree = costs.tree();
  for (std::uint32_t context = parent + 1; context < tree.end(parent);) {
    if (tree.is_blank(context)) {
      ++context;
      continue;
    }
    if (has_cost(costs, context)) visit(context);
    context = tree.end(context);
  }
}

std::vector<Row> top_down_rows(const Costs& costs, std::uint32_t parent) {
  std::vector<Row> rows;
  for_each_shown_child(costs, parent,
                       [&](std::uint32_t child) { rows.push_back(row_of(costs, child)); });
  return rows;
}

void add_line_and_its_calls(const Costs& costs, std::uint32_t line, std::vector<Row>& rows) {
  if (costs.exclusive(line) != 0) {
    Row& own = rows.emplace_back(row_of(costs, line));
    own.inclusive = own.exclusive;
    own.own_cost_only = true;
  }
  for_each_shown_child(costs, line, [&](std::uint32_t child) {
    if (costs.tree().is_frame(child)) rows.push_back(row_of(costs, child));
  });
}

std::vector<Row> call_tree_rows(const Costs& costs, const Row& parent) {
  std::vector<Row> rows;
  for_each_shown_child(costs, parent.shown, [&](std::uint32_t child) {
    if (is_line(costs.tree(), child)) {
      add_line_and_its_calls(costs, child, rows);
    } else if (!parent.own_cost_only || !costs.tree().is_frame(child)) {
      rows.push_back(row_of(costs, child));
    }
  });
  return rows;
}

std::vector<Member> all_frames(const Costs& costs) {
  const Tree& tree = costs.tree();
  std::vector<Member> members;
  for (std::uint32_t context = Tree::kRoot + 1; context < tree.size(); ++context) {
    if (!tree.is_frame(context) || !has_cost(costs, context)) continue;
    const bool is_bare_entry = tree[context].parent == Tree::kRoot && costs.exclusive(context) == 0;
    if (!is_bare_entry) members.push_back({context, context});
  }
  return members;
}

std::vector<Member> callers_of(const Tree& tree, const Row& row) {
  std::vector<Member> members;
  for (const Member& member : row.members) {
    const std::uint32_t caller = tree.caller(member.shown);
    if (caller != Tree::kRoot) members.push_back({member.context, caller});
  }
  return members;
}

std::vector<Member> parts_of(const Costs& costs, const Row& row) {
  std::vector<Member> members;
  for (const Member& member : row.members) {
    for_each_shown_child(costs, member.context, [&](std::uint32_t child) {
      if (!costs.tree().is_frame(child)) members.push_back({child, child});
    });
  }
  return members;
}

Row row_from(const Costs& costs, std::vector<Member> members) {
  const Tree& tree = costs.tree();
  Row row{.members = std::move(members)};
  const std::vector<std::uint32_t> outer = outermost(tree, row);
  for (const std::uint32_t context : outer) row.inclusive += costs.inclusive(context);
  row.recursive = outer.size() < row.members.size();
  row.shown = row.members.front().shown;
  for (const Member& member : row.members) {
    row.exclusive += costs.exclusive(member.context);
    const auto is_called = [&](auto c) { return tree[c].relation == database::Relation::Call; };
    if (!is_called(row.shown) && is_called(member.shown)) row.shown = member.shown;
  }
  return row;
}

}  // namespace

std::vector<Row> top_rows(const Costs& costs, View view) {
  if (view == View::TopDown || view == View::CallTree) return top_down_rows(costs, Tree::kRoot);
  return rows_by_site(costs, all_frames(costs));
}

std::vector<Row> rows_below(const Costs& costs, View view, const Row& row) {
  if (view == View::TopDown) return top_down_rows(costs, row.shown);
  if (view == View::CallTree) return call_tree_rows(costs, row);
  if (view == View::BottomUp) return rows_by_site(costs, callers_of(costs.tree(), row));
  return rows_by_site(costs, parts_of(costs, row));
}

std::vector<Row> rows_by_site(const Costs& costs, std::vector<Member> members) {
  const auto site = [&](const Member& member) { return costs.tree().site(member.shown); };
  std::sort(members.begin(), members.end(), [&](const Member& a, const Member& b) {
    return std::pair{site(a), a.context} < std::pair{site(b), b.context};
  });
  std::vector<Row> rows;
  for (auto first = members.begin(); first != members.end();) {
    const auto end = std::find_if(first, members.end(),
                                  [&](const Member& next) { return site(next) != site(*first); });
    rows.push_back(row_from(costs, {first, end}));
    first = end;
  }
  return rows;
}

Row row_of(const Costs& costs, std::uint32_t context) {
  return {.members = {{context, context}},
          .inclusive = costs.inclusive(context),
          .exclusive = costs.exclusive(context),
          .shown = context};
}

void sort_rows(std::vector<Row>& rows, Cost key) {
  std::stable_sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) {
    return std::tuple{a.cost(key), a.inclusive, a.exclusive} >
           std::tuple{b.cost(key), b.inclusive, b.exclusive};
  });
}

std::vector<std::uint32_t> outermost(const Tree& tree, const Row& row) {
  std::vector<std::uint32_t> contexts;
  for (const Member& member : row.members) {
    if (contexts.empty() || member.context >= tree.end(contexts.back())) {
      contexts.push_back(member.context);
    }
  }
  return contexts;
}

}  // namespace culprit::query
