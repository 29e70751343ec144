// Measurement logs, through hpcprof's passes. The input's checksums are mended first, or hardly any
// mutation would get past them.
#include "hpcprof/ingest/consistency.h"
#include "hpcprof/merge/expand.h"
#include "hpcprof/merge/health.h"
#include "hpcprof/merge/propagate.h"
#include "hpcprof/merge/timeline.h"
#include "tests/fuzz/target.h"
#include "tests/unit/common/measurement/example_log.h"

namespace culprit::fuzz {
namespace {

std::string with_right_checksums(std::string_view input) {
  ByteReader in{input};
  std::string log{in.take(std::min(input.size(), example::heading().size()))};
  while (in.remaining() >= sizeof(record::ChunkHeader)) {
    const auto header = in.fixed<record::ChunkHeader>();
    log += example::chunk(static_cast<std::uint32_t>(header.kind), header.thread,
                          in.take(std::min<std::size_t>(header.size, in.remaining())));
  }
  return log.append(in.take(in.remaining()));
}

}  // namespace

std::vector<std::string> seeds() { return {example::log_of(example::chunks())}; }

void parse(std::string_view input) {
  using namespace hpcprof;
  const measurement::Log log = measurement::parse_log(with_right_checksums(input));
  const Process process = summarise(log);
  const std::filesystem::path folder;
  describe_run({&process, 1});
  check_runs({&process, 1}, {&folder, 1});

  PathTree paths;
  for (const auto& [number, thread] : log.threads) paths.add(log, thread, number % 2 == 1);
  Structures structures;
  for (const auto& [binary, addresses] : paths.addresses()) structures[binary];
  database::Metadata metadata;
  const Expansion expansion = expand(paths, structures, metadata);
  for (const auto& [number, thread] : log.threads) {
    auto contexts = paths.find(log, thread, number % 2 == 1);
    for (std::uint32_t& step : contexts) step = expansion.context_of_step.at(step);
    timeline(log.process, thread, contexts);
    std::vector<Measured> measured;
    for (const measurement::Count& count : thread.counts) {
      if (contexts.at(count.node) == 0) throw std::logic_error("a sample has no context");
      measured.push_back({contexts[count.node], 0, count.weight});
    }
    const double scale = 1;
    propagate(measured, metadata.contexts, {&scale, 1});
  }
}

}  // namespace culprit::fuzz
