#include "common/database/write/context_file.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "common/base/collective.h"
#include "common/base/parallel.h"
#include "common/base/progress.h"

namespace culprit::database {
namespace {

// A message is a byte that says whether its sender has more in this round, then parts, then slack.
struct PartHeader {
  std::uint64_t slab = 0;
  std::uint64_t bytes = 0;
};

struct Outgoing {
  std::size_t slab = 0;
  Spool::Piece piece;
};

class Transposer {
 public:
  Transposer(Team& team, const Transposition& work, const OpenFile& file)
      : team_{team},
        work_{work},
        slabs_{work.layout.slabs},
        file_{file},
        received_(slabs_.size()),
        statistics_(slabs_.size() / team.size() + 1),
        workers_(work.jobs) {}

  std::vector<ColumnStatistics> run() {
    Progress progress{"transposing", work_.layout.body_bytes() / team_.size()};
    const std::size_t round_slabs = slabs_per_round();
    for (std::size_t first = 0; first < slabs_.size(); first += round_slabs) {
      const std::size_t past_last = std::min(first + round_slabs, slabs_.size());
      const std::deque<Team::Messages> messages = trade(first, past_last);
      std::vector<std::size_t> own;
      for (std::size_t slab = first + team_.rank(); slab < past_last; slab += team_.size())
        own.push_back(slab);
      parallel_for(own.size(), work_.jobs, [&](std::size_t i, unsigned worker) {
        write(own[i], workers_[worker]);
        progress.advance(slabs_[own[i]].bytes);
      });
    }
    workers_.clear();
    return gather_statistics();
  }

 private:
  struct Worker {
    std::optional<SlabBuilder> builder;
    std::string records;
  };

  [[nodiscard]] std::size_t slabs_per_round() const {
    if (team_.size() == 1 || slabs_.empty()) return slabs_.size();
    const std::uint64_t largest = std::ranges::max(slabs_, {}, &Slab::bytes).bytes;
    return team_.size() * std::max<std::uint64_t>(1, work_.message_bytes / largest);
  }

  // Takes from `waiting` as much as may be sent at a time.
  [[nodiscard]] Team::Messages messages_for(std::span<const Outgoing>& waiting) const {
    std::vector<std::size_t> sizes(team_.size(), 1 + SlabBuilder::kSlack);
    std::size_t count = 0;
    for (std::uint64_t all = 0; count < waiting.size() && all <= work_.message_bytes; ++count) {
      sizes[waiting[count].slab % team_.size()] += sizeof(PartHeader) + waiting[count].piece.size;
      all += waiting[count].piece.size;
    }
    Team::Messages messages(team_.size());
    for (unsigned rank = 0; rank < team_.size(); ++rank) {
      messages[rank].reserve(sizes[rank]);
      messages[rank] += static_cast<char>(count < waiting.size());
    }
    std::string buffer;
    for (const auto& [slab, piece] : waiting.first(count)) {
      std::string& message = messages[slab % team_.size()];
      message += bytes_of(PartHeader{slab, piece.size});
      message += work_.spool.read(piece, buffer);
    }
    for (std::string& message : messages) message.append(SlabBuilder::kSlack, '\0');
    waiting = waiting.subspan(count);
    return messages;
  }

  // Returns the messages that `received_` points into.
  std::deque<Team::Messages> trade(std::size_t first, std::size_t past_last) {
    std::vector<Outgoing> outgoing;
    for (std::size_t slab = first; slab < past_last; ++slab) {
      if (slab % team_.size() == team_.rank()) continue;
      for (const Spool::Piece& piece : work_.pieces[slab]) outgoing.push_back({slab, piece});
    }
    std::deque<Team::Messages> kept;
    std::span<const Outgoing> waiting{outgoing};
    for (bool any_has_more = true; std::exchange(any_has_more, false);) {
      for (const std::string& message : kept.emplace_back(team_.exchange(messages_for(waiting)))) {
        ByteReader in{message};
        any_has_more |= in.fixed<char>() != 0;
        while (in.remaining() > SlabBuilder::kSlack) {
          const auto [slab, bytes] = in.fixed<PartHeader>();
          received_[slab].push_back(in.take(bytes));
        }
      }
    }
    return kept;
  }

  void write(std::size_t slab, Worker& worker) {
    std::size_t bytes = 0;
    for (const Spool::Piece& piece : work_.pieces[slab]) bytes += piece.size;
    if (worker.records.size() < bytes + SlabBuilder::kSlack)
      worker.records.resize(bytes + SlabBuilder::kSlack);
    for (char* room = worker.records.data(); const Spool::Piece& piece : work_.pieces[slab]) {
      work_.spool.copy(piece, room);
      room += piece.size;
    }
    std::vector<std::string_view> records = std::move(received_[slab]);
    records.emplace_back(worker.records.data(), bytes);
    if (!worker.builder) worker.builder.emplace(work_.layout, work_.profiles);
    statistics_[slab / team_.size()] = worker.builder->write(slabs_[slab], records, file_);
  }

  std::vector<ColumnStatistics> gather_statistics() {
    auto by_rank = gather(team_, std::move(statistics_));
    std::vector<ColumnStatistics> all;
    if (!team_.is_first()) return all;
    all.reserve(work_.layout.columns.size());
    for (std::size_t slab = 0; slab < slabs_.size(); ++slab) {
      const std::vector<ColumnStatistics> part =
          std::move(by_rank[slab % team_.size()][slab / team_.size()]);
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

  Team& team_;
  const Transposition& work_;
  const std::vector<Slab>& slabs_;
  const OpenFile& file_;
  std::vector<std::vector<std::string_view>> received_;    // by slab
  std::vector<std::vector<ColumnStatistics>> statistics_;  // by this rank's slabs
  std::vector<Worker> workers_;
};

}  // namespace

std::vector<ColumnStatistics> write_slabs(Team& team, const Transposition& work,
                                          const OpenFile& file) {
  return Transposer{team, work, file}.run();
}

}  // namespace culprit::database
