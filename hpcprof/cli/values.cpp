#include "hpcprof/cli/values.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/base/text.h"

namespace culprit::hpcprof {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::vector<std::string_view> items_of(std::span<const std::string> lists) {
  std::vector<std::string_view> items;
  for (const std::string_view list : lists)
    std::ranges::copy(split(list, ","), std::back_inserter(items));
  return items;
}

[[noreturn]] void refuse(std::string_view option, std::string_view form, std::string_view text) {
  throw UsageError("option '" + std::string{option} + "' takes " + std::string{form} + ", not '" +
                   std::string{text} + "'");
}

}  // namespace

database::StatisticsChoice parse_statistics(std::span<const std::string> lists) {
  constexpr database::StatisticsChoice kOnlySum{false, false, false, false, false};
  database::StatisticsChoice choice = kOnlySum;
  bool has_sum = true;
  for (const std::string_view word : items_of(lists)) {
    const bool is_all = word == "stats";
    if (word == "none") {
      choice = kOnlySum;
      has_sum = false;
    } else if (!is_all && word != "sum" && word != "normal" && word != "extrema") {
      refuse("--metric", "statistics: sum, normal, extrema or stats, or several with commas", word);
    }
    has_sum |= is_all || word == "sum";
    if (is_all || word == "normal") choice.mean = choice.deviation = choice.variation = true;
    if (is_all || word == "extrema") choice.minimum = choice.maximum = true;
  }
  if (has_sum) return choice;
  throw UsageError("'-M none' is not supported: every view needs the sum; use '-M sum'");
}

RankChoice::RankChoice(std::span<const std::string> lists) {
  for (const std::string_view item : items_of(lists)) {
    const std::size_t colon = item.find(':');
    const std::string_view range = item.substr(0, colon);
    const std::size_t dash = range.find('-');
    const auto first = parse_unsigned(range.substr(0, dash));
    const std::string_view last_text = range.substr(dash + 1);
    const auto last = last_text.empty() ? std::optional{UINT64_MAX} : parse_unsigned(last_text);
    const auto step = colon == kNowhere ? 1 : parse_unsigned(item.substr(colon + 1)).value_or(0);
    if (!first || !last || *first > *last || step == 0 || (colon != kNowhere && dash == kNowhere)) {
      refuse("--ranks", "ranks and ranges, such as 0-3,7 or 0-1023:64 for every 64th", item);
    }
    ranges_.push_back({*first, *last, step});
  }
}

bool RankChoice::has(std::uint32_t rank) const {
  return std::ranges::any_of(ranges_, [&](const Range& range) {
    return rank >= range.first && rank <= range.last && (rank - range.first) % range.step == 0;
  });
}

}  // namespace culprit::hpcprof
