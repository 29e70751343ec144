#include "hpcview/report/folding.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace culprit::report {
namespace {

// Enough for a function, a nest of two loops and a line.
constexpr std::size_t kLastSteps = 4;

std::size_t lines_for(const std::set<std::size_t>& steps) {
  std::size_t lines = 0;
  std::size_t next = 0;
  for (const std::size_t step : steps) {
    lines += step == next ? 1 : 2;
    next = step + 1;
  }
  return lines;
}

}  // namespace

std::vector<std::size_t> steps_to_show(const std::vector<double>& interest, std::size_t lines) {
  std::vector<std::size_t> order(interest.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() <= lines) return order;
  std::set<std::size_t> kept{order.end() - kLastSteps, order.end()};
  kept.insert(0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair{interest[a], a} > std::pair{interest[b], b};
  });
  for (const std::size_t step : order) {
    if (kept.insert(step).second && lines_for(kept) > lines) kept.erase(step);
  }
  std::vector<std::size_t> steps;
  for (const std::size_t step : kept) {
    if (!steps.empty() && step == steps.back() + 2) steps.push_back(step - 1);
    steps.push_back(step);
  }
  return steps;
}

}  // namespace culprit::report
