#include "hpcprof/ingest/path_tree.h"

#include <algorithm>
#include <numeric>

#include "common/base/error.h"
#include "common/database/metadata.h"

namespace culprit::hpcprof {
namespace {

using namespace measurement;
using database::EntryType;

// The nodes that samples fell on.
void for_each_sampled(const Thread& thread, auto&& visit) {
  for (const Count& count : thread.counts) visit(count.node);
  for (const TracedSample& sample : thread.trace) visit(sample.node);
}

bool is_entry_call(const Thread& thread, const Frame& frame) {
  return frame.module >= record::kFirstModule && frame == thread.facts.entry_call &&
         thread.facts.start_routine.module >= record::kFirstModule;
}

// The nodes that lie on a sampled path, and not outside its entry call.
std::vector<bool> nodes_to_keep(const Thread& thread) {
  std::vector<bool> kept(thread.nodes.size());
  for_each_sampled(thread, [&](std::uint32_t node) { kept[node] = true; });
  for (std::size_t node = kept.size() - 1; node > 0; --node) {
    const auto& [parent, frame] = thread.nodes[node];
    if (kept[node] && !is_entry_call(thread, frame)) kept[parent] = true;
  }
  return kept;
}

// `number_of(step)` and `own_copy(binary)` either add to the tree or look up in it.
std::vector<std::uint32_t> steps_of_nodes(const Log& log, const Thread& thread, bool is_runtime,
                                          auto&& number_of, auto&& own_copy) {
  std::unordered_map<std::uint32_t, const Binary*> binaries;
  const auto step_at = [&](std::uint32_t parent, Step::Kind kind, const Frame& frame) {
    const Binary*& binary = binaries[frame.module];
    if (binary == nullptr) binary = own_copy(log.modules.at(frame.module).binary);
    return number_of(Step{parent, kind, binary, frame.address});
  };
  const auto top = [&](EntryType type) {
    const auto entry = number_of(Step{0, Step::kEntry, nullptr, static_cast<std::uint64_t>(type)});
    return is_runtime ? number_of(Step{entry, Step::kRuntimeThread}) : entry;
  };
  const bool is_main = thread.facts.is_main;
  const EntryType own_entry = is_main ? EntryType::MainThread : EntryType::ApplicationThread;

  const std::vector<bool> kept = nodes_to_keep(thread);
  std::vector<std::uint32_t> steps(thread.nodes.size());
  for (std::size_t node = 1; node < steps.size(); ++node) {
    if (!kept[node]) continue;
    const auto& [parent_node, frame] = thread.nodes[node];
    if (frame.module == record::kPartialPath) {
      steps[node] = top(EntryType::Unknown);
    } else if (is_entry_call(thread, frame)) {
      steps[node] = step_at(top(own_entry), is_main ? Step::kMain : Step::kStartRoutine,
                            thread.facts.start_routine);
    } else {
      const std::uint32_t parent = parent_node == 0 ? top(own_entry) : steps[parent_node];
      if (frame.module == record::kUnknownModule) {
        steps[node] = number_of(Step{parent, Step::kUnknownFrame});
      } else {
        const bool is_agent = log.modules.at(frame.module).is_agent;
        steps[node] = is_agent ? parent : step_at(parent, Step::kFrame, frame);
      }
    }
  }
  return steps;
}

}  // namespace

std::size_t PathTree::StepHash::operator()(const Step& step) const {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  const auto binary = reinterpret_cast<std::uintptr_t>(step.binary);
  return ((step.parent * kOdd + binary + step.kind) * kOdd) + step.address;
}

void PathTree::add(const Log& log, const Thread& thread, bool is_runtime) {
  const auto number_of = [&](const Step& step) {
    const auto [entry, is_new] = numbers_.try_emplace(step, steps_.size());
    if (is_new) steps_.push_back(step);
    return entry->second;
  };
  const auto own_copy = [&](const Binary& binary) { return &*binaries_.insert(binary).first; };
  const auto steps = steps_of_nodes(log, thread, is_runtime, number_of, own_copy);
  sampled_.resize(steps_.size());
  for_each_sampled(thread, [&](std::uint32_t node) { sampled_[steps[node]] = true; });
}

std::vector<std::uint32_t> PathTree::find(const Log& log, const Thread& thread,
                                          bool is_runtime) const {
  const auto found_in = [](const auto& container, const auto& key) {
    const auto found = container.find(key);
    if (found == container.end()) throw InputError("a log was replaced meanwhile; try again");
    return found;
  };
  return steps_of_nodes(
      log, thread, is_runtime, [&](const Step& step) { return found_in(numbers_, step)->second; },
      [&](const Binary& binary) { return &*found_in(binaries_, binary); });
}

std::vector<std::uint32_t> PathTree::canonical_order() const {
  std::unordered_map<const Binary*, std::size_t> place_of{{nullptr, 0}};
  for (const Binary& binary : binaries_) place_of.emplace(&binary, place_of.size());
  const auto key_of = [&](std::uint32_t number) {
    const Step& step = steps_[number];
    return std::tuple{step.parent, step.kind, place_of.at(step.binary), step.address};
  };
  std::vector<std::uint32_t> by_parent(steps_.size() - 1);
  std::iota(by_parent.begin(), by_parent.end(), 1);
  std::ranges::sort(by_parent, {}, key_of);

  // Depth first, so that a subtree's contexts get neighbouring ids.
  const auto parent_of = [&](std::uint32_t number) { return steps_[number].parent; };
  std::vector<std::uint32_t> order;
  for (std::vector<std::uint32_t> pending{0}; !pending.empty();) {
    order.push_back(pending.back());
    pending.pop_back();
    const auto first = std::ranges::lower_bound(by_parent, order.back(), {}, parent_of);
    const auto last = std::ranges::upper_bound(by_parent, order.back(), {}, parent_of);
    pending.insert(pending.end(), std::reverse_iterator{last}, std::reverse_iterator{first});
  }
  return order;
}

AddressesByBinary PathTree::addresses() const {
  std::unordered_map<const Binary*, std::set<std::uint64_t>> found;
  for (const Step& step : steps_) {
    if (step.binary != nullptr) found[step.binary].insert(step.address);
  }
  AddressesByBinary addresses;
  for (const auto& [binary, set] : found) addresses[*binary].assign(set.begin(), set.end());
  return addresses;
}

}  // namespace culprit::hpcprof
