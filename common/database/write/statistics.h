// The statistics over profiles that the summary profile holds.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/database/metadata.h"

namespace culprit::database {

struct Statistic {
  std::string_view name;
  std::string_view formula;
  Combine combine;
  double (*apply)(double value);  // what `formula` says
};

// Scope::Point has only the first.
inline constexpr Statistic kStatistics[] = {
    {"sum", "$$", Combine::Sum, [](double value) { return value; }},
    {"min", "$$", Combine::Min, [](double value) { return value; }},
    {"max", "$$", Combine::Max, [](double value) { return value; }},
    {"count", "1", Combine::Sum, [](double) { return 1.0; }},
    {"squares", "($$^2)", Combine::Sum, [](double value) { return value * value; }},
};

constexpr std::size_t statistic_count(Scope scope) {
  return scope == Scope::Point ? 1 : std::size(kStatistics);
}

// Hatchet reads a scope's sum by the id of the scope's instance, so the sums take those ids and
// each further statistic a block of its own after them.
constexpr std::uint16_t summary_id(std::size_t instance_id, std::size_t statistic,
                                   std::size_t metric_count) {
  return static_cast<std::uint16_t>(statistic * 4 * metric_count + instance_id);
}

}  // namespace culprit::database
