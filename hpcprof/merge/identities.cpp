#include "hpcprof/merge/identities.h"

#include <algorithm>
#include <set>

#include "common/record/checksum.h"

namespace culprit::hpcprof {
namespace {
enum Kind : std::uint8_t { kNode = 1, kRank, kThread };
}

Identities::Identities(std::span<const Process> processes) : processes_{processes} {
  std::set<std::string> hosts;
  std::map<std::pair<std::optional<std::uint32_t>, std::string>, std::size_t> threads_so_far;
  for (const Process& process : processes) {
    hosts.insert(process.facts.host);
    std::size_t& count = threads_so_far[{process.facts.rank, process.facts.host}];
    first_thread_.push_back(count);
    count += process.threads.size();
  }
  hosts_.assign(hosts.begin(), hosts.end());
}

std::vector<std::string> Identities::kinds() {
  return {"SUMMARY", "NODE", "RANK", "THREAD", "GPUDEVICE", "GPUCONTEXT", "GPUSTREAM", "CORE"};
}

std::vector<database::Identifier> Identities::of(std::size_t process, std::size_t thread) const {
  const measurement::ProcessFacts& facts = processes_[process].facts;
  const auto logical = [](Kind kind, std::size_t id) {
    return database::Identifier{kind, false, static_cast<std::uint32_t>(id), id};
  };
  const auto host = std::ranges::lower_bound(hosts_, facts.host) - hosts_.begin();
  // Not gethostid: that may ask a name server, and is often the same on all nodes.
  std::vector<database::Identifier> identity{
      {kNode, true, static_cast<std::uint32_t>(host), record::checksum(facts.host)}};
  if (facts.rank) identity.push_back(logical(kRank, *facts.rank));
  identity.push_back(logical(kThread, first_thread_[process] + thread));
  return identity;
}

}  // namespace culprit::hpcprof
