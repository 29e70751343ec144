// Databases for tests, described by their tree and by what was measured at each context.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "common/database/writer.h"

namespace culprit::database {

struct SampleProfile {
  std::uint32_t rank = 0;
  std::uint32_t thread = 0;
  std::map<std::uint32_t, double> measured;  // by context id
  std::vector<TraceSample> trace;
};

// It has one metric. A context's id is its index here.
struct SampleDatabase {
  static constexpr std::uint32_t kMainThread = 1;

  Metadata metadata;
  std::vector<SampleProfile> profiles;
  RunFacts facts;

  SampleDatabase() {
    metadata.title = "sample";
    metadata.id_kinds = {"NODE", "RANK", "THREAD"};
    metadata.metrics = standard_metrics(std::vector<std::string>{"CPUTIME (sec)"});
    metadata.modules = {"/opt/app"};
    metadata.files = {{"src/home/app.c", true}, {"[app]", false}};
    metadata.contexts = {Context{}};
    entry(EntryType::MainThread);
  }

  std::uint32_t add(Context context) {
    context.id = static_cast<std::uint32_t>(metadata.contexts.size());
    metadata.contexts.push_back(context);
    return context.id;
  }

  std::uint32_t entry(EntryType type) {
    return add({.parent = 0, .kind = ContextKind::Entry, .entry_type = type});
  }

  std::uint32_t call(std::uint32_t parent, const std::string& name,
                     Relation relation = Relation::Call) {
    const auto count = static_cast<std::uint32_t>(metadata.functions.size());
    const auto [at, is_new] = functions_.try_emplace(name, count);
    if (is_new) metadata.functions.push_back({name, 0, 16 * (count + 1), 0, count + 1});
    return add({.parent = parent,
                .kind = ContextKind::Function,
                .relation = relation,
                .function = at->second});
  }

  // Line 0 is code without source.
  std::uint32_t inside(std::uint32_t parent, ContextKind kind, std::uint32_t line) {
    return add({.parent = parent,
                .kind = kind,
                .relation = Relation::Lexical,
                .file = line == 0 ? 1U : 0U,
                .line = line,
                .module = kind == ContextKind::Loop ? 0 : kNone,
                .offset = kind == ContextKind::Loop ? 0x100 + line : 0});
  }
  std::uint32_t loop(std::uint32_t parent, std::uint32_t at) {
    return inside(parent, ContextKind::Loop, at);
  }
  std::uint32_t line(std::uint32_t parent, std::uint32_t at) {
    return inside(parent, ContextKind::Line, at);
  }

  // By context id.
  [[nodiscard]] std::vector<double> costs(const SampleProfile& profile, Scope scope) const {
    std::vector<double> costs(metadata.contexts.size());
    for (const auto& [id, value] : profile.measured) costs[id] = value;
    if (scope == Scope::Point) return costs;
    const auto is_loop = [&](auto id) { return metadata.contexts[id].kind == ContextKind::Loop; };
    for (std::size_t id = costs.size() - 1; id > 0; --id) {
      const Context& context = metadata.contexts[id];
      if (scope == Scope::Execution || context.relation == Relation::Lexical) {
        costs[context.parent] += costs[id];
      }
    }
    for (std::size_t id = 1; scope == Scope::LexAware && id < costs.size(); ++id) {
      const std::uint32_t parent = metadata.contexts[id].parent;
      if (is_loop(id) && is_loop(parent)) costs[parent] -= costs[id];
    }
    return costs;
  }

  [[nodiscard]] std::vector<Value> values(const SampleProfile& profile) const {
    std::map<Scope, std::vector<double>> by_scope;
    for (const Scope scope : {Scope::Point, Scope::Function, Scope::LexAware, Scope::Execution}) {
      by_scope[scope] = costs(profile, scope);
    }
    std::vector<Value> values;
    for (std::uint32_t id = 0; id < metadata.contexts.size(); ++id) {
      for (const auto& [scope, costs] : by_scope) {
        if (costs[id] != 0) values.push_back({id, standard_id(0, scope), costs[id]});
      }
    }
    return values;
  }

  // Returns `folder`.
  const std::filesystem::path& write(const std::filesystem::path& folder) const {
    Writer writer{folder, metadata, true};
    for (const SampleProfile& profile : profiles) {
      const Identifier identity[] = {{0, true, 0, 77},
                                     {1, false, profile.rank, profile.rank},
                                     {2, false, profile.thread, profile.thread}};
      writer.add_profile(identity, values(profile), profile.trace);
    }
    writer.finish(facts);
    return folder;
  }

 private:
  std::map<std::string, std::uint32_t> functions_;
};

// Few names and lines, so that recursion, direct and mutual, through loops and inlined code, is
// everywhere. Values are whole numbers, and so their sums are exact. Ranks have two threads.
inline SampleDatabase random_database(unsigned seed, std::uint32_t contexts, std::uint32_t ranks) {
  std::mt19937 random{seed};
  const auto below = [&](std::size_t limit) {
    return static_cast<std::uint32_t>(random() % limit);
  };
  SampleDatabase sample;
  sample.call(SampleDatabase::kMainThread, "a");
  sample.call(sample.entry(EntryType::ApplicationThread), "b");
  while (sample.metadata.contexts.size() < contexts) {
    const std::size_t count = sample.metadata.contexts.size();
    const std::uint32_t parent = std::max(1 + below(count - 1), 1 + below(count - 1));
    const ContextKind kind = sample.metadata.contexts[parent].kind;
    if (kind == ContextKind::Line || kind == ContextKind::Entry) {
      const bool inlined = kind == ContextKind::Line && below(3) == 0;
      sample.call(parent, {"abc"[below(3)]}, inlined ? Relation::Inlined : Relation::Call);
    } else {
      sample.inside(parent, below(4) == 0 ? ContextKind::Loop : ContextKind::Line, below(3));
    }
  }
  for (std::uint32_t index = 0; index < 2 * ranks; ++index) {
    SampleProfile profile{.rank = index / 2, .thread = index % 2};
    for (std::uint32_t step = 0; step < contexts / 4; ++step) {
      const std::uint32_t id = 1 + below(contexts - 1);
      if (sample.metadata.contexts[id].kind == ContextKind::Entry) continue;
      profile.measured[id] += 1 + below(9);
      profile.trace.push_back({1000 + step, id});
    }
    sample.profiles.push_back(profile);
  }
  return sample;
}

}  // namespace culprit::database
