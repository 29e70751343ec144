#include "hpcview/api/service.h"

#include <malloc.h>

#include <future>

#include "common/base/text.h"
#include "hpcview/api/advice_routes.h"
#include "hpcview/api/listing_route.h"
#include "hpcview/api/routes.h"
#include "hpcview/api/timeline/routes.h"

namespace culprit::api {
namespace {

// A smaller tree is quicker to work on than to notice.
constexpr std::uint32_t kLargeTree = 50'000;

// glibc otherwise learns to keep blocks of up to 32 MB, in each thread's arena, so that what the
// cache drops would stay with the process.
void return_large_blocks_when_freed() {
#ifdef M_MMAP_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

// Source text can be in any encoding.
std::string text_of(const Json& answer) {
  return answer.dump(-1, ' ', false, Json::error_handler_t::replace);
}

struct Compared {
  Compared(const database::Database& before, const database::Database& after)
      : comparison{compare::merge(before, after)} {}

  compare::Comparison comparison;
  query::Dataset dataset{comparison.merged, query::profile_of_interval};
};

}  // namespace

struct Service::State {
  State(database::Database opened, std::optional<database::Database> opened_before)
      : database{std::move(opened)}, before{std::move(opened_before)} {
    if (dataset.tree.size() < kLargeTree) return;
    return_large_blocks_when_freed();
    // While the browser loads the page. A failure comes again when the page asks.
    first_screen = std::async(std::launch::async, [this] {
      const Json request = Json::object();
      overview_route(dataset, Field{request});
    });
  }

  struct Route {
    std::string_view name;
    std::string_view fields;  // of its request; a misspelt one would give other numbers
    std::string (*answer)(State& state, const Json& request);
  };

  static const Route& route_named(std::string_view name);
  template <Json (*kRoute)(query::Scene&, const Field&)>
  static std::string in_scene(State& state, const Json& json);
  query::Scene scene_of(const Field& field);
  State& warmed_up();

  const database::Database database;
  const std::optional<database::Database> before;
  const query::Dataset dataset{database, query::profile_of_interval};
  TimelineRoutes timeline{database, dataset.tree};
  const AdviceRoutes advice{database};
  const std::unique_ptr<Compared> compared =
      before ? std::make_unique<Compared>(*before, database) : nullptr;
  // Last, as their destructors wait for work on all the rest.
  std::future<void> first_screen;
  query::Lazy<std::future<void>> warming;
};

query::Scene Service::State::scene_of(const Field& field) {
  query::Lens lens = lens_of(field);
  if (!field || !field["comparison"].flag()) return {dataset, std::move(lens)};
  if (!before) throw UsageError("there is no second database to compare with; see hpcview --help");
  if (lens.interval || !lens.profiles.empty()) {
    throw UsageError(
        "a comparison is of whole runs; clear the interval and the choice of profiles");
  }
  return {compared->dataset, std::move(lens)};
}

Service::State& Service::State::warmed_up() {
  if (dataset.tree.size() < kLargeTree) return *this;
  warming.get(
      [this] { return std::async(std::launch::async, [this] { query::warm_up(dataset); }); });
  return *this;
}

template <Json (*kRoute)(query::Scene&, const Field&)>
std::string Service::State::in_scene(State& state, const Json& json) {
  const Field request{json};
  query::Scene scene = state.warmed_up().scene_of(request["lens"]);
  return text_of(kRoute(scene, request));
}

const Service::State::Route& Service::State::route_named(std::string_view name) {
  static constexpr Route kRoutes[] = {
      {"session", "",
       [](State& it, const Json&) {
         return text_of(session_route(it.dataset, it.before ? &it.compared->comparison : nullptr));
       }},
      {"profiles", "", [](State& it, const Json&) { return text_of(profiles_route(it.dataset)); }},
      {"overview", "lens metric",
       [](State& it, const Json& json) {
         return text_of(overview_route(it.dataset, Field{json}));
       }},
      {"hot_spots", "lens metric",
       [](State& it, const Json& json) {
         return text_of(hot_spots_route(it.warmed_up().dataset, Field{json}));
       }},
      {"rows", "lens view columns sort parents limit offset include", in_scene<rows_route>},
      {"path", "lens view columns sort target", in_scene<path_route>},
      {"search", "lens view columns sort text limit", in_scene<search_route>},
      {"flame", "lens metric least_share with_loops", in_scene<flame_route>},
      {"source", "lens file metric within", in_scene<source_route>},
      {"listing", "lens view row metric whole_functions", in_scene<listing_route>},
      {"spread", "lens view row column", in_scene<spread_route>},
      {"timeline", "profiles interval pixels depth by_depth hide_functions hide_libraries",
       [](State& it, const Json& json) { return text_of(it.warmed_up().timeline.timeline(json)); }},
      {"instant", "profile time reach stack_only hide_functions hide_libraries",
       [](State& it, const Json& json) { return text_of(it.warmed_up().timeline.instant(json)); }},
      {"probes", "", [](State& it, const Json&) { return text_of(probes_route(it.database)); }},
      {"kernels", "", [](State& it, const Json&) { return text_of(kernels_route(it.database)); }},
      {"advice", "", [](State& it, const Json&) { return it.advice.advice(); }},
      {"advice_code", "kernel",
       [](State& it, const Json& json) { return it.advice.code(Field{json}); }}};
  std::vector<std::string_view> names;
  for (const Route& route : kRoutes) {
    if (route.name == name) return route;
    names.push_back(route.name);
  }
  throw UsageError("there is no route '" + std::string{name.substr(0, 40)} + "'" +
                   suggestion(name, names, "there are " + joined(names, ", ")));
}

Service::Service(const std::filesystem::path& database,
                 const std::optional<std::filesystem::path>& before) {
  database::Database opened{database};
  state_ = std::make_unique<State>(std::move(opened), std::optional<database::Database>{before});
}

Service::Service(database::Database database)
    : state_{std::make_unique<State>(std::move(database), std::nullopt)} {}

Service::~Service() = default;

std::string Service::answer(std::string_view route, std::string_view request) {
  const auto& [name, fields, answer] = State::route_named(route);
  const Json json = parse_request(request);
  Field{json}.allow_only(fields.empty() ? std::vector<std::string_view>{} : split(fields, " "));
  return answer(*state_, json);
}

}  // namespace culprit::api
