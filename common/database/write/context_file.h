// cct.db: the values of profile.db again, by context. Transposing also brings together what each
// statistic of the summary profile covers.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "common/database/metadata.h"

namespace culprit::database {

class ContextFile {
 public:
  ContextFile(std::size_t context_count, std::size_t metric_count)
      : by_context_(context_count), metric_count_{metric_count} {}

  // Profiles come in the order of their numbers.
  void add(std::uint32_t profile, std::span<const Value> values);

  // Writes the file, and returns the values of the summary profile.
  std::vector<Value> finish(const std::filesystem::path& folder);

 private:
  struct Entry {
    std::uint16_t metric;
    std::uint32_t profile;
    double value;
  };

  void summarise(std::uint32_t context, std::span<const Entry> column,
                 std::vector<Value>& summary) const;

  std::vector<std::vector<Entry>> by_context_;
  std::size_t metric_count_;
};

}  // namespace culprit::database
