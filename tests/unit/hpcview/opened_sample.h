#pragma once

#include "hpcview/query/peers.h"
#include "tests/unit/common/database/sample_database.h"
#include "tests/unit/scratch_folder.h"

namespace culprit::query {

using database::SampleDatabase;

// A sample database on disk, ready for queries about all its profiles.
struct OpenedSample {
  explicit OpenedSample(const SampleDatabase& sample) : database{sample.write(folder.path())} {}

  [[nodiscard]] std::string name(const Row& row) const {
    const Place place = tree.place(row.shown);
    if (!place.name.empty()) return std::string{place.name};
    return std::string{name_of(place.kind)} + std::to_string(place.line);
  }

  ScratchFolder folder;
  database::Database database;
  Tree tree{database.metadata()};
  Costs costs{database, tree, {.profiles = read_identities(database)}};
  Peers peers{costs};
};

}  // namespace culprit::query
