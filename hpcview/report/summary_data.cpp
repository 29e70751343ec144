// The summary as JSON or CSV. Both are written from one list of sections. docs/report.md specifies
// the keys: add new ones at the end, and never rename, reorder or remove one.
#include <ostream>

#include "hpcview/report/fields.h"
#include "hpcview/report/parts.h"

namespace culprit::report {
namespace {

using query::Row;

struct Section {
  enum Shape : std::uint8_t {
    kFacts,  // one record of named values
    kPairs,  // records of a name and a value
    kRows,   // rows of a view, each with a value
  };
  std::string_view name;
  Shape shape;
  std::vector<Record> records;
};

Record run_fields(const query::Overview& run) {
  std::string command;
  if (run.facts) {
    for (const std::string& word : run.facts->command)
      command += (command.empty() ? "" : " ") + word;
  }
  const auto fact = [&](auto member) {
    return run.facts ? Datum::whole(*run.facts.*member) : Datum{};
  };
  return {{"command", Datum::text(command)},
          {"start_ns", Datum::whole(run.start_ns)},
          {"elapsed_seconds", Datum::real(run.elapsed_seconds)},
          {"hosts", Datum::whole(run.hosts)},
          {"ranks", Datum::whole(run.ranks)},
          {"processes", fact(&database::RunFacts::processes)},
          {"threads", Datum::whole(run.threads)},
          {"runtime_threads", fact(&database::RunFacts::runtime_threads)},
          {"streams", Datum::whole(run.streams)}};
}

Record health_fields(const query::Health& health) {
  const database::EventFacts event = health.event.value_or(database::EventFacts{});
  const auto count = [&](std::uint64_t n) { return health.event ? Datum::whole(n) : Datum{}; };
  const auto positive = [](double x) { return x > 0 ? Datum::real(x) : Datum{}; };
  return {
      {"samples", count(event.samples)},
      {"requested_hz", positive(event.requested_hz)},
      {"delivered_hz", positive(event.delivered_hz)},
      {"complete_share", Datum::real(health.complete_share)},
      {"partial", count(query::total_count(event.partial))},
      {"lost", count(query::total_count(event.lost))},
      {"clock_seconds", positive(event.clock_seconds)},
      {"sampled_seconds", event.clock_seconds > 0 ? Datum::real(event.sampled_seconds) : Datum{}},
      {"unavailable", Datum::text(health.unavailable)}};
}

Record named_value(std::string_view name, Datum value) {
  return {{"name", Datum::text(name)}, {"value", std::move(value)}};
}

Section causes(std::string_view name, const std::vector<database::CountByCause>& counts) {
  Section section{name, Section::kPairs};
  for (const auto& [cause, count] : counts) {
    section.records.push_back(named_value(cause, Datum::whole(count)));
  }
  return section;
}

std::vector<Section> fact_sections(const Subject& subject) {
  const auto event = subject.health.event.value_or(database::EventFacts{});
  const auto facts = subject.overview.facts.value_or(database::RunFacts{});
  Section warnings{"warnings", Section::kPairs};
  for (const std::string& text : facts.warnings) warnings.records.push_back(named_value(text, {}));
  Section metrics{"metrics", Section::kPairs};
  for (std::size_t i = 0; i < subject.metric_totals.size(); ++i) {
    metrics.records.push_back(named_value(subject.database.metadata().metrics[i].name,
                                          Datum::real(subject.metric_totals[i])));
  }
  return {{"run", Section::kFacts, {run_fields(subject.overview)}},
          {"health", Section::kFacts, {health_fields(subject.health)}},
          causes("partial", event.partial),
          causes("lost", event.lost),
          causes("endings", facts.endings),
          warnings,
          metrics};
}

void add_finding_sections(Subject& subject, const Findings& findings, std::vector<Section>& all) {
  const auto add = [&](const Row& row, double value, bool is_path = false) {
    std::vector<Record>& records = all.back().records;
    query::Position position{.index = records.size()};
    if (is_path && !records.empty()) {
      position.parent = position.index - 1;
      position.depth = static_cast<std::uint32_t>(position.index);
    }
    records.push_back({{"value", Datum::real(value)}});
    for (Field& field : row_fields(subject, row, position))
      records.back().push_back(std::move(field));
  };
  all.push_back({"hot_path", Section::kRows});
  for (const Row& row : findings.hot_path) add(row, row.inclusive, true);
  all.push_back({"functions", Section::kRows});
  for (const Row& row : findings.functions) add(row, row.exclusive);
  all.push_back({"loops", Section::kRows});
  for (const auto& [row, own] : findings.loops) add(row, own);
  all.push_back({"uneven", Section::kRows});
  for (const query::Imbalance& uneven : findings.uneven) add(uneven.row, uneven.excess());
}

void write_json(const Record& subject, const std::vector<Section>& sections, std::ostream& out) {
  out << '{' << json_members(subject);
  for (const auto& [name, shape, records] : sections) {
    out << ",\n " << json_string(name) << ": ";
    if (shape == Section::kFacts) {
      out << json_object(records.front());
      continue;
    }
    out << '[';
    for (const Record& record : records) {
      out << (&record == records.data() ? "\n  " : ",\n  ") << json_object(record);
    }
    out << ']';
  }
  out << "}\n";
}

// A line with all columns, of which `record` fills those that it has.
Record csv_columns(std::string_view section, const Record& record) {
  Record columns = blank_row_fields();
  columns.insert(columns.begin(), {{"section", Datum::text(section)}, {"value", {}}});
  for (const Field& field : record) {
    for (Field& column : columns) {
      if (column.key == field.key) column.datum = field.datum;
    }
  }
  return columns;
}

void write_csv(const Record& subject, std::vector<Section> sections, std::ostream& out) {
  sections.insert(sections.begin(), {"report", Section::kFacts, {subject}});
  out << csv_heading(csv_columns({}, {}));
  for (const auto& [name, shape, records] : sections) {
    if (shape != Section::kFacts) {
      for (const Record& record : records) out << csv_line(csv_columns(name, record));
      continue;
    }
    for (const auto& [key, datum] : records.front()) {
      out << csv_line(csv_columns(name, named_value(key, datum)));
    }
  }
}

}  // namespace

void write_summary_data(Subject& subject, const Findings& findings, std::ostream& out) {
  std::vector<Section> sections = fact_sections(subject);
  add_finding_sections(subject, findings, sections);
  if (subject.request.format == Format::Json) {
    write_json(subject_fields(subject), sections, out);
  } else {
    write_csv(subject_fields(subject), std::move(sections), out);
  }
}

}  // namespace culprit::report
