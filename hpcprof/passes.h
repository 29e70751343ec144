// From measurements to a database.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/database/run_facts.h"

namespace culprit::hpcprof {

struct Request {
  std::vector<std::filesystem::path> inputs;  // at least one
  std::optional<std::filesystem::path> output;
  std::optional<std::string> title;
  std::optional<std::filesystem::path> structure_cache;
  unsigned jobs = 1;
};

struct Outcome {
  std::filesystem::path database;
  database::RunFacts facts;
};

// Prints warnings as it goes. The bytes written do not depend on `jobs`.
Outcome build_database(const Request& request);

}  // namespace culprit::hpcprof
