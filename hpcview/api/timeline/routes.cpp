#include "hpcview/api/timeline/routes.h"

#include "common/base/files.h"
#include "common/base/text.h"
#include "hpcview/api/answers.h"
#include "hpcview/api/request.h"
#include "hpcview/api/timeline/explanations.h"
#include "hpcview/query/lazy.h"
#include "hpcview/query/names.h"
#include "hpcview/query/timeline/picture.h"

namespace culprit::api {
namespace {

using query::Identity;
using query::kNone;
using query::Span;

// The largest screens have fewer, and the answer then stays within some tens of megabytes.
constexpr std::uint32_t kMostPixels = 16'384;
constexpr std::size_t kMostCells = 4'000'000;
constexpr std::size_t kMostLines = 100'000;

Span span_of(const Field& interval) {
  const Span span{query::to_nanoseconds(interval["from"].number()),
                  query::to_nanoseconds(interval["to"].number())};
  if (span.to < span.from) interval.refuse("an interval whose `to` is not before its `from`");
  return span;
}

Json picture_json(const query::Picture& picture, const query::Tree& tree) {
  Json json;
  Json& lines = json["lines"] = Json::array();
  for (const auto& runs : picture.lines) {
    Json::array_t pairs;
    pairs.reserve(2 * runs.size());
    for (const auto& [pixels, ink] : runs) {
      pairs.emplace_back(pixels);
      pairs.emplace_back(ink);
    }
    lines.emplace_back(std::move(pairs));
  }
  Json& frames = json["frames"] = Json::array();
  for (const auto& [context, level] : picture.inks) {
    Json& frame = frames.emplace_back();
    frame["context"] = tree[context].id;
    frame["site"] = static_cast<std::uint32_t>(tree.site(context));
    frame["name"] = brief_name(tree.place(context));
    if (level < query::kFull) frame["busy"] = static_cast<double>(level) / query::kFull;
  }
  json["deepest"] = picture.deepest;
  return json;
}

// An operation of less than a pixel is drawn, but cannot be hit.
std::uint64_t operation_near(const query::Line& line, query::Nanoseconds time,
                             query::Nanoseconds reach) {
  const std::uint64_t at = line.find(time);
  if (!line[at].is_idle() || reach <= 0) return at;
  const Span gap = line.stretch_around(at, [](const auto& entry) { return entry.is_idle(); });
  const bool is_after_start = time - gap.from < gap.to - time;
  if ((is_after_start ? time - gap.from : gap.to - time) > reach) return at;
  return line.find(is_after_start ? gap.from - 1 : gap.to);
}

template <typename Index>
struct WaitsFile {
  std::unique_ptr<MappedFile> file;
  std::optional<Index> index;
  std::string fault;
};
using Waits = WaitsFile<query::WaitIndex>;
using RankWaits = WaitsFile<database::RankWaitsIndex>;

template <typename File>
File open_waits(const std::filesystem::path& path) {
  File waits;
  if (std::error_code ignored; !exists(path, ignored)) return waits;
  waits.fault = database::try_side_file(path, [&] {
    waits.file = std::make_unique<MappedFile>(path);
    waits.index.emplace(waits.file->bytes());
  });
  return waits;
}

}  // namespace

struct TimelineRoutes::State {
  State(const database::Database& database, const query::Tree& tree)
      : database{database}, tree{tree} {}

  query::Traced traced() const {
    const auto& lines = lazy_lines.get([&] { return std::optional{query::Lines{database}}; });
    return {database, tree, lines.value(),
            lazy_identities.get([&] { return query::read_identities(database); })};
  }

  const Identity& identity(const Field& profile) const {
    const std::span<const Identity> all = traced().identities;
    const auto found = std::ranges::lower_bound(all, profile.whole(), {}, &Identity::profile);
    if (found == all.end() || found->profile != profile.whole()) {
      profile.refuse("the number of a measured profile");
    }
    return *found;
  }

  // The page changes what it hides seldom, so the latest is all that is kept.
  std::shared_ptr<const query::Stacks> stacks(const Field& request) {
    query::Hiding wanted = hiding_of(request);
    const std::lock_guard lock{mutex};
    if (!latest_stacks || wanted != hiding) {
      latest_stacks = std::make_shared<query::Stacks>(tree, wanted);
      hiding = std::move(wanted);
    }
    return latest_stacks;
  }

  // Of the whole run, so that it does not change while the user zooms and scrolls.
  std::uint32_t usual_depth(const query::Stacks& stacks) const {
    const query::Traced all = traced();
    std::vector<query::Line> threads;
    for (const Identity& identity : all.identities) {
      const query::Line line = all.lines.of(identity.profile);
      if (!identity.is_stream && line.last() > 0) threads.push_back(line);
    }
    return telling_depth(stacks, threads, all.lines.whole());
  }

  Json explain_gap(const Identity& stream, Span gap, const query::Stacks& stacks) const {
    const auto& facts = lazy_facts.get([&] { return facts_of(database).gpu; });
    const auto& gaps =
        lazy_gaps.get([&] { return std::make_unique<query::Gaps>(traced(), facts); });
    return gap_json(gaps->explain(stream, gap), gap, stacks);
  }

  // Null if the thread does not wait at that time. Otherwise `span` becomes that of the wait.
  Json explain_wait(const Identity& thread, query::Nanoseconds time, const query::Stacks& stacks,
                    Span& span) const {
    const Waits& of_gpus =
        lazy_waits.get([&] { return open_waits<Waits>(database.folder() / database::kWaitsFile); });
    if (const auto wait = query::explain_wait(traced(), of_gpus.index ? &*of_gpus.index : nullptr,
                                              thread, time)) {
      span = wait->span;
      return wait_json(*wait, stacks, of_gpus.fault);
    }
    const RankWaits& of_ranks = lazy_rank_waits.get(
        [&] { return open_waits<RankWaits>(database.folder() / database::kRankWaitsFile); });
    if (const auto wait = of_ranks.index
                              ? explain_rank_wait(traced(), *of_ranks.index, thread, time)
                              : std::nullopt) {
      span = wait->span;
      return rank_wait_json(*wait, stacks);
    }
    if (const auto wait = explain_thread_wait(traced(), thread, time)) {
      span = wait->span;
      return thread_wait_json(*wait, stacks);
    }
    if (of_ranks.fault.empty()) return nullptr;
    return {{"kind", "rank_wait"},
            {"summary", "Whether it waited for ranks is not known: " + printable(of_ranks.fault)},
            {"causes", Json::array()}};
  }

  const database::Database& database;
  const query::Tree& tree;
  query::Lazy<std::optional<query::Lines>> lazy_lines;
  query::Lazy<std::vector<Identity>> lazy_identities;
  query::Lazy<database::GpuFacts> lazy_facts;
  query::Lazy<std::unique_ptr<query::Gaps>> lazy_gaps;
  query::Lazy<Waits> lazy_waits;
  query::Lazy<RankWaits> lazy_rank_waits;
  std::mutex mutex;  // for the next two
  query::Hiding hiding;
  std::shared_ptr<const query::Stacks> latest_stacks;
};

TimelineRoutes::TimelineRoutes(const database::Database& database, const query::Tree& tree)
    : state_{std::make_unique<State>(database, tree)} {}

TimelineRoutes::~TimelineRoutes() = default;

Json TimelineRoutes::timeline(const Json& json) {
  const Field request{json};
  const query::Traced traced = state_->traced();
  query::Viewport viewport{span_of(request["interval"]), request["pixels"].whole(kMostPixels),
                           request["depth"].whole()};
  if (viewport.pixels == 0) request["pixels"].refuse("at least 1");
  std::vector<Identity> profiles;
  for (const Field& profile : request["profiles"].list(kMostLines)) {
    profiles.push_back(state_->identity(profile));
  }
  const auto stacks = state_->stacks(request);
  if (viewport.depth == 0) viewport.depth = state_->usual_depth(*stacks);
  const bool by_depth = request["by_depth"].flag();
  if (by_depth && profiles.size() != 1) request["profiles"].refuse("one profile, with `by_depth`");
  if ((by_depth ? viewport.depth : profiles.size()) * viewport.pixels > kMostCells) {
    throw UsageError("a picture can have " + counted(kMostCells, "pixel") +
                     " at most; ask for fewer lines or pixels");
  }
  const query::Picture picture =
      by_depth ? picture_by_depth(traced.lines.of(profiles[0].profile), *stacks, viewport)
               : picture_of(traced.lines, *stacks, profiles, viewport);
  Json answer = picture_json(picture, traced.tree);
  answer["depth"] = viewport.depth;
  return answer;
}

Json TimelineRoutes::instant(const Json& json) {
  const Field request{json};
  const query::Traced traced = state_->traced();
  const Identity& whose = state_->identity(request["profile"]);
  const query::Nanoseconds time = query::to_nanoseconds(request["time"].number());
  const auto stacks = state_->stacks(request);
  const query::Line line = traced.lines.of(whose.profile);
  const double reach = request["reach"] ? request["reach"].number() : 0;
  const std::uint64_t at = operation_near(line, time, query::to_nanoseconds(reach));
  const query::Entry entry = line[at];
  const bool wants_cause = !request["stack_only"].flag();

  Json answer{{"stack", Json::array()}, {"explanation", nullptr}};
  Span span = entry.span;
  if (entry.is_idle()) {
    span = line.stretch_around(at, [](const auto& other) { return other.is_idle(); })
               .within(traced.lines.whole());
    span.to = span.from + span.length();
    if (whose.is_stream && wants_cause && span.length() > 0) {
      answer["explanation"] = state_->explain_gap(whose, span, *stacks);
    }
  } else if (const std::uint32_t context = traced.tree.find(entry.id); context != kNone) {
    std::vector<std::uint32_t> frames = stacks->frames(context);
    const std::uint32_t innermost = traced.tree.frame(context);
    if (whose.is_stream && stacks->top(context) != innermost) frames.push_back(innermost);
    for (const std::uint32_t frame : frames) {
      answer["stack"].push_back(place_json(traced.tree, frame));
      answer["stack"].back()["context"] = traced.tree[frame].id;
    }
  }
  if (!whose.is_stream && wants_cause) {
    answer["explanation"] = state_->explain_wait(whose, time, *stacks, span);
  }
  answer["interval"] = interval_json(span);
  return answer;
}

}  // namespace culprit::api
