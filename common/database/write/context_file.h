// cct.db: the values of profile.db again, by context. Transposing also brings together what each
// statistic of the summary profile covers.
#pragma once

#include "common/base/team.h"
#include "common/database/write/slab_records.h"

namespace culprit::database {

struct Transposition {
  const ContextLayout& layout;
  std::size_t profiles = 0;  // of all ranks
  const Spool& spool;
  const PiecesBySlab& pieces;  // this rank's
  unsigned jobs = 1;
  std::uint64_t message_bytes = 0;  // the most that a rank should send, or receive, at a time
};

// Every rank calls it, with the same layout and `message_bytes`. Slabs are dealt out in turn, and
// in each round a rank gets the others' records for a few of its own. It writes a slab only after
// it has read its records for the whole turn, which SlabSpool relies on. The first rank gets the
// statistics of all columns.
std::vector<ColumnStatistics> write_slabs(Team& team, const Transposition& work,
                                          const OpenFile& file);

}  // namespace culprit::database
