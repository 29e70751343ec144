// Values on their way from profiles to columns.
//
// A profile's values ascend by column, so they fall into one record for each slab that they touch.
// Records are collected by slab, in any order. To build a slab, its records are visited in the
// order of their profiles, and each value goes to the end of its column. No value is ever compared.
//
//   record:  u32 profile, u32 bytes of the entries, the entries
//   entry:   u16 twice the column within the slab, plus 1 if an f64 follows
//
// An entry without one has the value before it. Most do: a cost is the same all along a chain of
// callers, and in several scopes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/base/spool.h"
#include "common/base/team.h"
#include "common/database/write/context_layout.h"
#include "common/database/write/statistics.h"

namespace culprit::database {

using PiecesBySlab = std::vector<std::vector<Spool::Piece>>;

// Where one rank's records wait. Beyond the memory, they go into cct.db itself if that can be read
// back: those of each turn of slabs to the place of the one that this rank will write. That needs
// no further disk, and no large file has to be deleted, which can take seconds.
class SlabSpool {
 public:
  SlabSpool(const ContextLayout& layout, const Team& team, const OpenFile& context_file,
            std::string folder, std::uint64_t memory_bytes);

  Spool::Piece add(std::size_t slab, std::string_view records) {
    return spool_.add(records, &rooms_[slab / ranks_]);
  }
  [[nodiscard]] const Spool& spool() const { return spool_; }

 private:
  Spool spool_;
  unsigned ranks_;
  std::vector<Spool::Room> rooms_;  // by turn
};

// One for each thread.
class SlabCutter {
 public:
  // It holds about `memory_bytes` of records, and gives the rest to the spool.
  SlabCutter(const ContextLayout& layout, SlabSpool& spool, std::uint64_t memory_bytes);

  // The values were counted in the layout.
  void add(std::uint32_t profile, std::span<const Value> values);

  // Adds its pieces to `all`.
  void finish(PiecesBySlab& all);

 private:
  struct Pending {
    std::string buffer;
    std::size_t used = 0;
  };

  char* room_for(std::size_t slab, std::size_t values);
  void put_aside(std::size_t slab);

  const ContextLayout& layout_;
  SlabSpool& spool_;
  std::size_t piece_bytes_;
  std::vector<Pending> pending_;
  PiecesBySlab pieces_;
};

// One for each thread.
class SlabBuilder {
 public:
  // So many readable bytes must follow a run of records.
  static constexpr std::size_t kSlack = sizeof(double);

  SlabBuilder(const ContextLayout& layout, std::size_t profiles)
      : layout_{layout}, record_of_(profiles) {}

  // `records` are all of the slab's. Returns the statistics of its columns.
  std::vector<ColumnStatistics> write(const Slab& slab, std::span<const std::string_view> records,
                                      const OpenFile& file);

 private:
  void lay_out(const Slab& slab);
  void fill(std::span<const std::string_view> records);

  const ContextLayout& layout_;
  std::vector<const char*> record_of_;  // by profile
  std::vector<char*> ends_;             // by column of the slab
  std::vector<char> bytes_;
};

}  // namespace culprit::database
