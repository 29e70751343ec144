#include "common/database/team_writer.h"

#include <algorithm>
#include <optional>

#include "common/base/collective.h"
#include "common/base/parallel.h"
#include "common/database/listing_file.h"
#include "common/database/write/columns_file.h"
#include "common/database/write/context_file.h"
#include "common/database/write/meta_file.h"
#include "common/record/checksum.h"

namespace culprit::database {
namespace {

using namespace layout;

struct Positions {
  std::uint64_t block = start_of_body(kProfileFile);
  std::uint64_t trace = start_of_body(kTraceFile);
};

// What all ranks must agree on.
struct Scale {
  std::uint64_t profiles = 0;
  std::uint64_t threads = 0;
  // The least of any rank.
  std::uint64_t share_bytes = 0;
  std::uint64_t thread_share_bytes = 0;
};

// Memory goes in equal shares to the spool, to slabs, to their records, and to messages both ways.
// Records that are being cut, earlier, take the place of the slabs.
constexpr std::uint64_t kShares = 5;

Scale agree_on_scale(Team& team, const TeamWriter::Setting& setting, std::size_t profiles) {
  const std::uint64_t share = setting.memory_bytes / kShares;
  Scale scale{profiles, setting.jobs, share, share / setting.jobs};
  reduce(team, scale, [](const Scale& part, Scale& all) {
    all = {all.profiles + part.profiles, all.threads + part.threads,
           std::min(all.share_bytes, part.share_bytes),
           std::min(all.thread_share_bytes, part.thread_share_bytes)};
  });
  broadcast(team, scale);
  return scale;
}

// Large slabs cut profiles into few records. Small ones stay in the cache, and keep all threads
// busy.
std::uint64_t slab_bytes_for(const Columns& columns, const Scale& scale) {
  constexpr std::uint64_t kSlabsPerThread = 16;
  constexpr std::uint64_t kLargest = 32 << 20;
  std::uint64_t bytes = 0;
  for (const Total& column : columns) bytes += column.amount * sizeof(ContextValue);
  return std::min(scale.thread_share_bytes,
                  std::clamp(bytes / (kSlabsPerThread * scale.threads), kTransferBytes, kLargest));
}

ContextLayout agree_on_layout(Team& team, Columns columns, std::size_t contexts,
                              const Scale& scale) {
  reduce(team, columns, add_totals);
  broadcast(team, columns);
  const std::uint64_t slab_bytes = slab_bytes_for(columns, scale);
  return {std::move(columns), contexts, slab_bytes};
}

}  // namespace

class TeamWriter::State {
 public:
  State(Team& team, Setting setting, std::vector<ProfileSize> profiles, Columns columns)
      : team_{team},
        setting_{std::move(setting)},
        own_{std::move(profiles)},
        scale_{agree_on_scale(team, setting_, own_.size())},
        layout_{agree_on_layout(team, std::move(columns), setting_.contexts, scale_)},
        workers_(setting_.jobs) {
    std::ranges::sort(own_, {}, &ProfileSize::profile);
    positions_ = scatter(team, place(gather(team, own_)));
    blocks_ = open(kProfileFile);
    if (setting_.with_traces) samples_ = open(kTraceFile);
    slabs_ = open(kContextFile);
    spool_ =
        std::make_unique<SlabSpool>(layout_, team, *slabs_, setting_.folder, scale_.share_bytes);
  }

  void add_values(unsigned number, std::uint32_t profile, std::span<const Value> values) {
    const std::size_t index = index_of(profile);
    Worker& self = worker(number);
    encode_block(values, own_[index],
                 self.blocks.claim(positions_[index].block, own_[index].block_bytes()));
    self.cutter.add(profile, values);
  }

  void add_samples(unsigned number, std::uint32_t profile, std::uint64_t first,
                   std::span<const TraceSample> samples) {
    constexpr std::size_t kBytes = sizeof(TraceSampleRecord);
    Worker& self = worker(number);
    if (!self.samples || samples.empty()) return;
    char* out = self.samples->claim(positions_[index_of(profile)].trace + first * kBytes,
                                    samples.size() * kBytes);
    TimeRange range = self.range;
    for (const auto& [time_ns, context] : samples) {
      store(std::exchange(out, out + kBytes), time_ns, context);
      range.add({time_ns, time_ns});
    }
    self.range = range;
  }

  void transpose() {
    const PiecesBySlab pieces = finish_workers();
    statistics_ = write_slabs(
        team_,
        {layout_, scale_.profiles, spool_->spool(), pieces, setting_.jobs, scale_.share_bytes},
        *slabs_);
    slabs_->close();
    spool_.reset();
    reduce(team_, range_, [](const TimeRange& part, TimeRange& all) { all.add(part); });
  }

  void finish(const Metadata& metadata, const StatisticsChoice& statistics,
              const IdentityOf& identity_of, const RunFacts& facts, const Listing* listing) {
    const auto write = [&](std::string_view name, std::string_view bytes) {
      create_file(setting_.folder / name, bytes);
    };
    std::string meta;
    const std::function<void()> parts[] = {
        [&] {
          finish_profile_file(*profile_file_, all_, identity_of, metadata.metrics, layout_.columns,
                              statistics_);
        },
        [&] {
          layout_.finish(*context_file_);
          if (trace_file_) finish_trace_file(*trace_file_, all_, range_);
          meta = encode_meta_file(metadata);
          write("metrics/default.yaml", encode_columns_file(metadata.metrics, statistics));
          const std::uint32_t checksum = record::checksum(meta);
          write(kRunFactsFile, encode_run_facts(facts, checksum));
          if (listing != nullptr) write(kListingFile, encode_listing(*listing, checksum));
        }};
    parallel_for(std::size(parts), setting_.jobs, [&](std::size_t i, unsigned) { parts[i](); });
    // Last, as no reader takes a folder without it for a database.
    write(kMetaFile.name, meta);
  }

 private:
  struct Worker {
    JoinedWrites blocks;
    std::optional<JoinedWrites> samples;
    SlabCutter cutter;
    TimeRange range;
  };

  // The first rank creates the files, and returns where each rank's profiles go.
  std::vector<std::vector<Positions>> place(const std::vector<std::vector<ProfileSize>>& by_rank) {
    if (!team_.is_first()) return {};
    all_.resize(scale_.profiles);
    std::vector<unsigned> rank_of(all_.size());
    for (unsigned rank = 0; rank < by_rank.size(); ++rank) {
      for (const ProfileSize& size : by_rank[rank]) {
        all_.at(size.profile) = size;
        rank_of[size.profile] = rank;
      }
    }
    std::vector<std::vector<Positions>> positions(by_rank.size());
    Positions next;
    for (const ProfileSize& size : all_) {
      positions[rank_of[size.profile]].push_back(next);
      next = {next.block + size.block_bytes(), next.trace + size.trace_bytes()};
    }
    profile_file_ = create(kProfileFile, next.block - Positions{}.block);
    context_file_ = create(kContextFile, layout_.body_bytes());
    if (setting_.with_traces) trace_file_ = create(kTraceFile, next.trace - Positions{}.trace);
    return positions;
  }

  [[nodiscard]] std::unique_ptr<ContainerFile> create(const FileKind& kind,
                                                      std::uint64_t body_bytes) const {
    auto file = std::make_unique<ContainerFile>(setting_.folder, kind);
    file->skip(body_bytes);
    return file;
  }

  [[nodiscard]] std::unique_ptr<OpenFile> open(const FileKind& kind) const {
    return std::make_unique<OpenFile>(setting_.folder / kind.name, OpenFile::kFill);
  }

  [[nodiscard]] std::size_t index_of(std::uint32_t profile) const {
    return std::ranges::lower_bound(own_, profile, {}, &ProfileSize::profile) - own_.begin();
  }

  Worker& worker(unsigned number) {
    if (!workers_[number]) {
      workers_[number] = std::make_unique<Worker>(
          Worker{JoinedWrites{*blocks_}, {}, {layout_, *spool_, 2 * scale_.thread_share_bytes}});
      if (samples_) workers_[number]->samples.emplace(*samples_);
    }
    return *workers_[number];
  }

  PiecesBySlab finish_workers() {
    PiecesBySlab pieces(layout_.slabs.size());
    for (const std::unique_ptr<Worker>& worker : std::exchange(workers_, {})) {
      if (!worker) continue;
      worker->blocks.flush();
      if (worker->samples) worker->samples->flush();
      worker->cutter.finish(pieces);
      range_.add(worker->range);
    }
    blocks_->close();
    if (samples_) samples_->close();
    return pieces;
  }

  Team& team_;
  Setting setting_;
  std::vector<ProfileSize> own_;  // ascending
  std::vector<Positions> positions_;
  Scale scale_;
  ContextLayout layout_;
  std::unique_ptr<OpenFile> blocks_;
  std::unique_ptr<OpenFile> samples_;
  std::unique_ptr<OpenFile> slabs_;
  std::unique_ptr<SlabSpool> spool_;
  std::vector<std::unique_ptr<Worker>> workers_;
  TimeRange range_;

  // On the first rank.
  std::vector<ProfileSize> all_;
  std::vector<ColumnStatistics> statistics_;
  std::unique_ptr<ContainerFile> profile_file_;
  std::unique_ptr<ContainerFile> context_file_;
  std::unique_ptr<ContainerFile> trace_file_;
};

TeamWriter::TeamWriter(Team& team, Setting setting, std::vector<ProfileSize> profiles,
                       Columns columns)
    : state_{std::make_unique<State>(team, std::move(setting), std::move(profiles),
                                     std::move(columns))} {}

TeamWriter::~TeamWriter() = default;

void TeamWriter::add_values(unsigned worker, std::uint32_t profile, std::span<const Value> values) {
  state_->add_values(worker, profile, values);
}

void TeamWriter::add_samples(unsigned worker, std::uint32_t profile, std::uint64_t first,
                             std::span<const TraceSample> samples) {
  state_->add_samples(worker, profile, first, samples);
}

void TeamWriter::transpose() { state_->transpose(); }

void TeamWriter::finish(const Metadata& metadata, const StatisticsChoice& statistics,
                        const IdentityOf& identity_of, const RunFacts& facts,
                        const Listing* listing) {
  state_->finish(metadata, statistics, identity_of, facts, listing);
}

}  // namespace culprit::database
