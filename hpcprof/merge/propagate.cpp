#include "hpcprof/merge/propagate.h"

#include <algorithm>
#include <map>

#include "common/database/writer.h"

namespace culprit::hpcprof {

using namespace database;

namespace {

struct Sums {
  std::uint64_t point = 0;
  std::uint64_t function = 0;
  std::uint64_t outside_loops = 0;  // of `function`, what lies in no loop below the context
  std::uint64_t execution = 0;
};

}  // namespace

std::vector<Value> propagate(std::span<const Measured> measured, std::span<const Context> contexts,
                             std::span<const double> weights_per_unit) {
  // A parent's id is below its children's, so going down the ids finishes each child first.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Sums, std::greater<>> all;
  for (const auto& [context, metric, weight] : measured) all[{context, metric}].point += weight;

  std::vector<Value> values;
  for (auto& [key, sums] : all) {
    const auto [id, metric] = key;
    const Context& context = contexts[id];
    const bool is_loop = context.kind == ContextKind::Loop;
    sums.function += sums.point;
    sums.outside_loops += sums.point;
    sums.execution += sums.point;
    if (context.parent != kNone) {
      Sums& parent = all[{context.parent, metric}];
      const bool is_lexical = context.relation == Relation::Lexical;
      parent.execution += sums.execution;
      if (is_lexical) parent.function += sums.function;
      if (is_lexical && !is_loop) parent.outside_loops += sums.outside_loops;
    }
    for (const auto& [scope, weight] :
         {std::pair{Scope::Execution, sums.execution},
          {Scope::LexAware, is_loop ? sums.outside_loops : sums.function},
          {Scope::Function, sums.function},
          {Scope::Point, sums.point}}) {
      if (weight == 0) continue;
      values.push_back(
          {id, standard_id(metric, scope), static_cast<double>(weight) / weights_per_unit[metric]});
    }
  }
  std::reverse(values.begin(), values.end());
  return values;
}

}  // namespace culprit::hpcprof
