// The hot path as a table, folded to a few lines, with the text of the source line it ends in.
#include <algorithm>

#include "common/base/text.h"
#include "hpcview/report/folding.h"
#include "hpcview/report/labels.h"
#include "hpcview/report/parts.h"

namespace culprit::report {
namespace {

using query::Kind;
using query::Row;

// People look for their own functions, and for the steps at which the cost divides.
std::vector<double> interest_of(const Subject& subject, const std::vector<Row>& path) {
  std::vector<double> interest(path.size());
  for (std::size_t i = 1; i < path.size(); ++i) {
    const query::Place place = subject.tree.place(path[i].shown);
    const bool is_own_code = place.line != 0 && !place.file.starts_with("/usr/");
    const bool is_named_call = place.kind == Kind::Function && !place.name.starts_with('<');
    const double drop = subject.share(path[i - 1].inclusive - path[i].inclusive);
    const bool enters_module = place.module != subject.tree.place(path[i - 1].shown).module;
    const bool repeats = subject.tree.site(path[i].shown) == subject.tree.site(path[i - 1].shown);
    interest[i] += (is_own_code ? 1 : 0) + (is_named_call ? 1 : 0) + (enters_module ? 1 : 0);
    interest[i] = repeats ? 0 : interest[i] + 4 * drop + subject.share(path[i].inclusive);
    interest[i - 1] += repeats ? 0 : 2 * drop;
  }
  return interest;
}

std::string source_line(const Subject& subject, const query::Place& place) {
  const auto source = subject.database.read_source(place.file_index);
  if (!source || place.line == 0) return "";
  std::size_t start = 0;
  for (std::uint32_t line = 1; line < place.line; ++line) {
    start = source->find('\n', start);
    if (start++ == std::string::npos) return "";
  }
  std::string text = source->substr(start, source->find('\n', start) - start);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\t' || c == '\r'; }, ' ');
  return printable(text.erase(0, text.find_first_not_of(' ')));
}

}  // namespace

Table hot_path_table(const Subject& subject, const std::vector<Row>& path, std::size_t lines) {
  const ValueFormat format = subject.value_format();
  Table table{.title = "Hot path", .headings = {" share", "inclusive"}};
  const auto indent = [&] { return std::string(table.rows.size(), ' '); };
  std::size_t next = 0;
  for (const std::size_t step : steps_to_show(interest_of(subject, path), lines)) {
    if (step != next) {
      table.rows.push_back(
          {.label = {.guides = indent() + "⋮ " + with_commas(step - next) + " more steps"}});
    }
    const Row& row = path[step];
    // A loop or a line needs its function's name if that was folded away.
    const bool is_orphan = step != next && !subject.tree.is_frame(row.shown);
    Label label = (is_orphan ? label_with_function : label_in_tree)(subject.tree, row.shown);
    label.guides = indent();
    const double share = subject.share(row.inclusive);
    table.rows.push_back({share, {percent(share), format(row.inclusive)}, std::move(label)});
    next = step + 1;
  }
  if (path.empty() || subject.tree.is_frame(path.back().shown)) return table;
  const std::string text = source_line(subject, subject.tree.place(path.back().shown));
  if (!text.empty()) {
    table.rows.push_back(
        {.label = {.guides = indent() + "│ ", .lead = text, .lead_style = Style::Strong}});
  }
  return table;
}

}  // namespace culprit::report
