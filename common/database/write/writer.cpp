#include "common/database/writer.h"

#include <optional>

#include "common/database/write/columns_file.h"
#include "common/database/write/context_file.h"
#include "common/database/write/meta_file.h"
#include "common/database/write/profile_file.h"
#include "common/database/write/trace_file.h"
#include "common/record/checksum.h"

namespace culprit::database {

struct Writer::State {
  State(const std::filesystem::path& folder, const Metadata& metadata)
      : folder{folder},
        metadata{metadata},
        profiles{folder},
        contexts{metadata.contexts.size(), metadata.metrics.size()} {}

  std::filesystem::path folder;
  const Metadata& metadata;
  ProfileFile profiles;
  ContextFile contexts;
  std::optional<TraceFile> traces;
};

Writer::Writer(const std::filesystem::path& folder, const Metadata& metadata, bool with_traces)
    : state_{std::make_unique<State>(folder, metadata)} {
  if (with_traces) state_->traces.emplace(folder);
}

Writer::~Writer() = default;

void Writer::add_profile(std::span<const Identifier> identity, std::span<const Value> values,
                         std::span<const TraceSample> trace) {
  const std::uint32_t profile = state_->profiles.add(identity, values);
  state_->contexts.add(profile, values);
  if (state_->traces) state_->traces->add(profile, trace);
}

void Writer::finish(const RunFacts& facts) {
  state_->profiles.finish(state_->contexts.finish(state_->folder));
  if (state_->traces) state_->traces->finish();
  const std::string meta = encode_meta_file(state_->metadata);
  const auto write = [&](std::string_view name, std::string_view bytes) {
    create_file(state_->folder / name, bytes);
  };
  write("metrics/default.yaml", encode_columns_file(state_->metadata.metrics));
  write(kRunFactsFile, encode_run_facts(facts, record::checksum(meta)));
  write(layout::kMetaFile.name, meta);
}

}  // namespace culprit::database
