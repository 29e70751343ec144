#include "hpcview/export/html/recording.h"

#include "common/base/text.h"
#include "hpcview/api/service.h"
#include "hpcview/export/html/answers.h"

namespace culprit::exports {
namespace {

using Allowance = Recording::Allowance;

// For the names of the parts, and for the words on what is left out.
constexpr std::uint64_t kSpareBytes = 4096;

// Each of what the parts before it have left. The views get the rest.
constexpr double kProfilesShare = 0.25;
constexpr double kOverviewsShare = 0.15;
constexpr double kTimelineShare = 0.15;
constexpr double kAdviceShare = 0.3;
constexpr double kFilesShare = 0.3;

// A few times a screen's width, to leave something to zoom into.
constexpr std::uint32_t kMostPixels = 4096;
constexpr std::uint32_t kLeastPixels = 512;
constexpr std::size_t kMostLines = 512;
constexpr std::size_t kMostKernelsWithCode = 50;

query::Lens lens_for(const Subject& subject) {
  query::Lens lens{.with_runtime_threads = subject.request.with_runtime_threads};
  if (!subject.request.rank) return lens;
  for (const query::Identity& whose : subject.profiles) {
    lens.profiles += (lens.profiles.empty() ? "" : ",") + std::to_string(whose.profile);
  }
  return lens;
}

Json ask(api::Service& service, std::string_view route, const Json& request = Json::object()) {
  return Json::parse(service.answer(route, request.dump()));
}

void record_session(Recording& recording, api::Service& service) {
  Json session = ask(service, "session");
  Json metrics = Json::array();
  for (std::size_t i = 0; i < recording.metrics.size(); ++i) {
    metrics.push_back(session["metrics"][recording.dataset.metric_named(recording.metrics[i])]);
    metrics.back()["total"] = recording.measures[i].total().value_or(0);
  }
  session["metrics"] = std::move(metrics);
  session["default_metric"] = recording.metrics.front();
  session["profiles"] = recording.subject.profiles.size();
  if (Allowance all = recording.allow(1); !recording.afford(all, session)) {
    throw UsageError("the page cannot hold even the list of metrics; raise --size");
  }
  recording.stored["session"] = std::move(session);
}

void record_profiles(Recording& recording, api::Service& service) {
  const Json all = ask(service, "profiles");
  const auto rank = recording.subject.request.rank;
  Json chosen = all;
  for (auto list = chosen.begin(); rank && list != chosen.end(); ++list) {
    if (list.key() == "hosts") continue;
    list->clear();
    for (std::size_t i = 0; i < all["rank"].size(); ++i) {
      if (all["rank"][i] == *rank) list->push_back(all[list.key()][i]);
    }
  }
  if (Allowance allowance = recording.allow(kProfilesShare); recording.afford(allowance, chosen)) {
    recording.stored["profiles"] = std::move(chosen);
  } else {
    recording.omissions.emplace_back("the timeline and the plots across ranks");
    recording.stored["session"]["trace_seconds"] = nullptr;
  }
}

void record_overviews(Recording& recording, api::Service& service) {
  Json request;
  request["lens"]["runtime_threads"] = recording.subject.request.with_runtime_threads;
  if (recording.subject.request.rank) request["lens"]["profiles"] = recording.scene.lens().profiles;
  Allowance allowance = recording.allow(kOverviewsShare);
  std::size_t metric = 0;
  for (; metric < recording.metrics.size(); ++metric) {
    request["metric"] = recording.metrics[metric];
    Json both;
    for (const char* route : {"overview", "hot_spots"}) both[route] = ask(service, route, request);
    if (!recording.store(allowance, "overviews", std::to_string(metric), std::move(both))) break;
  }
  if (metric == recording.metrics.size()) return;
  recording.omissions.push_back("the overviews of " +
                                counted(recording.metrics.size() - metric, "metric"));
}

// The one answer of a route that only some databases have. It is about all ranks.
void record_whole(Recording& recording, api::Service& service, const std::string& route,
                  std::string_view what) {
  constexpr double kShare = 0.25;
  if (recording.stored["session"]["has_" + route] != true) return;
  Json answer = ask(service, route);
  if (Allowance allowance = recording.allow(kShare);
      !recording.subject.request.rank && recording.afford(allowance, answer)) {
    recording.stored[route] = std::move(answer);
  } else {
    recording.omissions.emplace_back(what);
  }
}

// At most `count` of the traced profiles, evenly spread.
std::vector<std::uint32_t> some_of(const std::vector<std::uint32_t>& traced, std::size_t count) {
  std::vector<std::uint32_t> some;
  for (std::size_t i = 0; i < count; ++i) some.push_back(traced[i * traced.size() / count]);
  return some;
}

// The picture loses pixels, and then lines, until it fits. Returns the profiles that it shows.
std::vector<std::uint32_t> record_picture(Recording& recording, api::Service& service,
                                          const std::vector<std::uint32_t>& traced) {
  Json request;
  request["interval"] = {{"from", 0}, {"to", recording.stored["session"]["trace_seconds"]}};
  request["depth"] = 0;
  std::uint32_t pixels = kMostPixels;
  for (std::size_t lines = std::min(traced.size(), kMostLines); lines > 0;) {
    request["profiles"] = some_of(traced, lines);
    request["pixels"] = pixels;
    Json picture = {{"profiles", request["profiles"]}, {"pixels", pixels}};
    picture["answer"] = ask(service, "timeline", request);
    if (Allowance allowance = recording.allow(kTimelineShare);
        recording.afford(allowance, picture)) {
      recording.stored["timeline"] = std::move(picture);
      recording.omissions.push_back("the timeline's detail beyond one call depth and " +
                                    counted(pixels, "moment"));
      return some_of(traced, lines);
    }
    if (pixels == kLeastPixels) lines /= 2;
    pixels = std::max(pixels / 2, kLeastPixels);
  }
  recording.stored["session"]["trace_seconds"] = nullptr;
  return {};
}

void record_timeline(Recording& recording, api::Service& service) {
  if (recording.stored["session"]["trace_seconds"].is_null()) return;
  Json& profiles = recording.stored["profiles"];
  std::vector<std::uint32_t> traced;
  for (std::size_t i = 0; i < profiles["profile"].size(); ++i) {
    if (profiles["has_trace"][i] == true) traced.push_back(profiles["profile"][i]);
  }
  const std::vector<std::uint32_t> shown = record_picture(recording, service, traced);
  for (std::size_t i = 0; i < profiles["profile"].size(); ++i) {
    const std::uint32_t profile = profiles["profile"][i];
    profiles["has_trace"][i] = std::ranges::binary_search(shown, profile);
  }
  if (shown.size() == traced.size()) return;
  recording.omissions.push_back(with_commas(traced.size() - shown.size()) + " of the " +
                                counted(traced.size(), "trace"));
}

// The advice is about the whole run, so a page of one rank has none.
void record_advice(Recording& recording, api::Service& service) {
  const auto is_inside_kernels = [](const auto& it) {
    return it == "GINS" || it == "GPTX:LAUNCHES";
  };
  if (std::ranges::none_of(recording.metrics, is_inside_kernels)) return;
  Allowance allowance = recording.allow(kAdviceShare);
  const Json advice = ask(service, "advice");
  if (recording.subject.request.rank || !recording.afford(allowance, advice, "advice")) {
    recording.omissions.emplace_back("the advice on kernels");
    return;
  }
  recording.stored["advice"] = advice;
  const std::size_t kernels = advice["kernels"].size();
  std::size_t lacking = kernels;
  for (std::size_t kernel = 0; kernel < std::min(kernels, kMostKernelsWithCode); ++kernel) {
    Json code = ask(service, "advice_code", {{"kernel", kernel}});
    code.erase("counts");
    if (recording.store(allowance, "advice_code", std::to_string(kernel), std::move(code)))
      --lacking;
  }
  if (lacking > 0) recording.omissions.push_back("the code of " + counted(lacking, "kernel"));
}

std::string pruning_of(const Recording& recording) {
  const Request& request = recording.subject.request;
  std::string text = "This exported page";
  if (request.rank) text += " is of rank " + std::to_string(*request.rank) + " alone, and";
  text += " has no filters or formulas. ";
  if (recording.omissions.empty()) return text + "It holds every row.";
  text += "It is kept within " + with_commas((request.page_bytes + 999'999) / 1'000'000) +
          " MB, and leaves out ";
  for (const std::string& omission : recording.omissions) {
    text += omission + (&omission == &recording.omissions.back() ? "." : "; ");
  }
  return text;
}

}  // namespace

std::string script_text(const Json& json) {
  std::string text;
  // Source text can be in any encoding.
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += c == '<' ? std::string_view{"\\u003c"} : std::string_view{&c, 1};
  }
  return text;
}

Recording::Recording(Subject& subject, std::uint64_t bytes)
    : subject{subject},
      dataset{subject.database, nullptr},
      scene{dataset, lens_for(subject)},
      left_{bytes - std::min(bytes, kSpareBytes)} {
  for (const std::size_t metric : subject.choose_metrics()) {
    metrics.push_back(printable(subject.database.metadata().metrics[metric].name));
    measures.emplace_back(scene, metrics.back());
    measures.back().metrics().front()->read_all();
  }
  std::uint32_t largest = dataset.tree.size();
  for (const database::Context& context : subject.database.metadata().contexts) {
    largest = std::max(largest, context.id);
  }
  mention_bytes_ = 3 * std::to_string(largest).size() + std::string_view{"[,,],"}.size();
  for (const char* part : {"overviews", "files", "lines", "spreads"}) stored[part] = Json::object();
  stored["profiles"] = stored["timeline"] = nullptr;
}

void Recording::find_mentions(const Json& json, std::set<std::uint32_t>& fresh) const {
  if (!json.is_structured()) return;
  if (const auto id = json.find("context"); id != json.end() && id->is_number_unsigned()) {
    if (!mentioned.contains(id->get<std::uint32_t>())) fresh.insert(id->get<std::uint32_t>());
  }
  for (const Json& part : json) find_mentions(part, fresh);
}

bool Recording::afford(Allowance& allowance, const Json& json, std::string_view key) {
  std::set<std::uint32_t> fresh;
  find_mentions(json, fresh);
  const std::size_t punctuation = key.empty() ? 1 : 4;
  const std::uint64_t bytes =
      script_text(json).size() + key.size() + punctuation + fresh.size() * mention_bytes_;
  if (bytes > std::min(allowance.bytes, left_)) return false;
  allowance.bytes -= bytes;
  left_ -= bytes;
  mentioned.merge(fresh);
  return true;
}

bool Recording::store(Allowance& allowance, const char* part, const std::string& key, Json json) {
  if (!afford(allowance, json, key)) return false;
  stored[part][key] = std::move(json);
  return true;
}

std::string stored_answers(Subject& subject, std::uint64_t bytes) {
  Recording recording{subject, bytes};
  {
    api::Service service{subject.request.database};
    record_session(recording, service);
    record_profiles(recording, service);
    record_overviews(recording, service);
    record_whole(recording, service, "probes", "the results of probes");
    record_whole(recording, service, "kernels", "the metrics of kernels");
    record_timeline(recording, service);
    record_advice(recording, service);
  }
  record_files(recording, recording.allow(kFilesShare));
  record_views(recording);
  subject.notes.push_back(pruning_of(recording));
  recording.stored["pruning"] = subject.notes.back();
  return script_text(recording.stored);
}

}  // namespace culprit::exports
