// One metric's cost at every context, added over some of the profiles.
//
// For all profiles only the summary profile is read. Runtimes' helper threads are set apart: their
// contexts have no cost here, and their ancestors' costs are without them.
#pragma once

#include <vector>

#include "common/database/read/database.h"
#include "hpcview/query/identities.h"
#include "hpcview/query/tree.h"

namespace culprit::query {

// Exclusive is the format's `function` scope: it stops at calls, inlined ones too.
enum class Cost : std::uint8_t { Inclusive, Exclusive };

struct Selection {
  std::size_t metric = 0;  // an index into Metadata::metrics
  std::vector<Identity> profiles;
  bool with_runtime_threads = false;
};

class Costs {
 public:
  // `database` and `tree` must outlive the object.
  Costs(const database::Database& database, const Tree& tree, Selection selection);

  [[nodiscard]] const database::Database& database() const { return database_; }
  [[nodiscard]] const Tree& tree() const { return tree_; }
  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] const database::Metric& metric() const {
    return database_.metadata().metrics[selection_.metric];
  }

  [[nodiscard]] double inclusive(std::uint32_t context) const { return inclusive_[context]; }
  [[nodiscard]] double exclusive(std::uint32_t context) const { return exclusive_[context]; }
  [[nodiscard]] double total() const { return inclusive(Tree::kRoot); }
  [[nodiscard]] double set_apart() const { return set_apart_; }

  // Read from cct.db, for all profiles, selected or not. Ascending by profile.
  [[nodiscard]] std::vector<database::ValueInProfile> by_profile(std::uint32_t context,
                                                                 Cost cost) const;

 private:
  [[nodiscard]] std::uint16_t id_of(Cost cost) const;
  void add_up();
  void set_runtime_threads_apart();

  const database::Database& database_;
  const Tree& tree_;
  Selection selection_;
  std::vector<double> inclusive_, exclusive_;
  std::vector<std::uint32_t> runtime_roots_;
  double set_apart_ = 0;
};

// `whole - part`, but 0 where only rounding would be left.
double remainder_of(double whole, double part);

}  // namespace culprit::query
