// The tables of the summary.
#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "hpcview/query/metrics.h"
#include "hpcview/report/labels.h"
#include "hpcview/report/parts.h"

namespace culprit::report {
namespace {

constexpr std::size_t kScreenLines = 45;
// Headings, blank lines, the source line, a caution and the hints.
constexpr std::size_t kFrameLines = 12;
// Each line of the path is indented further, which leaves less room for names.
constexpr std::size_t kMostPathLines = 14;

// The hot path gets the lines that everything else leaves.
std::size_t path_lines(const Findings& findings, const Screen& screen) {
  const std::size_t taken = screen.lines_written() + kFrameLines + findings.functions.size() +
                            findings.loops.size() + findings.uneven.size();
  return std::min(kScreenLines - taken, kMostPathLines);
}

Table::Row ranked_row(const Subject& subject, const query::Row& row, double cost) {
  const ValueFormat format = subject.value_format();
  const double share = subject.share(cost);
  return {share,
          {percent(share), format(cost), format(row.inclusive)},
          label_with_function(subject.tree, row.shown)};
}

Table functions_table(const Subject& subject, const std::vector<query::Row>& functions) {
  Table table{.title = "Top functions", .headings = {" share", "exclusive", "inclusive"}};
  for (const query::Row& row : functions) {
    table.rows.push_back(ranked_row(subject, row, row.exclusive));
  }
  return table;
}

Table loops_table(const Subject& subject, const std::vector<query::HotLoop>& loops) {
  Table table{.title = "Top loops", .headings = {" share", " own body", "inclusive"}};
  for (const auto& [row, own] : loops) table.rows.push_back(ranked_row(subject, row, own));
  return table;
}

void write_uneven(const Subject& subject, const std::vector<query::Imbalance>& uneven,
                  Screen& screen) {
  const std::string noun{subject.peers.noun()};
  if (uneven.empty()) {
    screen.items("Balance", {"no code is clearly uneven over the " + noun + "s"});
    return;
  }
  const ValueFormat format = subject.peer_format();
  screen.line("Most uneven over " + noun + "s", Style::Strong);
  if (subject.cut_short() > 0) {
    screen.line("This may mislead: the last seconds of " +
                    counted(subject.cut_short(), "process", "processes") + " are missing.",
                Style::Warning);
  }
  Table table{.headings = {"min", "mean", "max", "max on"}};
  const auto label_of = subject.peers.are_ranks() ? label_with_callers : label_with_function;
  for (const auto& [row, spread, is_wait] : uneven) {
    Label label = label_of(subject.tree, row.shown);
    if (is_wait) label.lead = "waiting in ";
    table.rows.push_back({.cells = {format(spread.min), format(spread.mean), format(spread.max),
                                    fmt::format("{} {}", noun, spread.max_at)},
                          .label = std::move(label)});
  }
  screen.table(table);
}

// "--metric GKER|GXCOPY|…", or empty if there is no other metric.
std::string other_metrics_hint(const Subject& subject) {
  constexpr std::size_t kRoom = 40;  // what the other hints leave of the line
  std::string hint;
  for (const std::string& name : subject.other_metrics()) {
    const std::string base{query::split_metric_name(name).base};
    if (!hint.empty() && hint.size() + base.size() > kRoom) return hint + "|…";
    hint += (hint.empty() ? "--metric " : "|") + base;
  }
  return hint;
}

void write_next_steps(const Subject& subject, Screen& screen) {
  std::vector<std::string> items{"--view top-down|bottom-up|flat"};
  if (subject.peers.are_ranks()) items.emplace_back("--rank N");
  if (std::string hint = other_metrics_hint(subject); !hint.empty()) items.push_back(hint);
  screen.items("More", items, Style::Faint, 1);
}

}  // namespace

void write_summary_text(const Subject& subject, const Findings& findings, Screen& screen) {
  for (const Table& table :
       {hot_path_table(subject, findings.hot_path, path_lines(findings, screen)),
        functions_table(subject, findings.functions), loops_table(subject, findings.loops)}) {
    if (table.rows.empty()) continue;
    screen.table(table);
    screen.line();
  }
  if (subject.peers.count() > 1) {
    write_uneven(subject, findings.uneven, screen);
    if (!findings.uneven.empty()) screen.line();
  }
  write_next_steps(subject, screen);
}

}  // namespace culprit::report
