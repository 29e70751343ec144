#include "common/database/write/slab_records.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/base/huge_pages.h"

namespace culprit::database {
namespace {

using namespace layout;

constexpr std::size_t kHeaderBytes = 2 * sizeof(std::uint32_t);
constexpr std::size_t kLongestEntry = sizeof(std::uint16_t) + sizeof(double);

const char* end_of_record(const char* record) {
  return record + kHeaderBytes + load<std::uint32_t>(record + sizeof(std::uint32_t));
}

// In the order of the profiles, so that the rounding is the same whoever adds them up.
ColumnStatistics statistics_of(const char* column, std::uint64_t count) {
  const auto value_at = [&](std::uint64_t i) {
    return load<double>(column + i * sizeof(ContextValue) + offsetof(ContextValue, value));
  };
  double sum = 0;
  double squares = 0;
  double least = value_at(0);
  double most = least;
  for (std::uint64_t i = 0; i < count; ++i) {
    const double value = value_at(i);
    sum += value;
    squares += value * value;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  return {sum, least, most, static_cast<double>(count), squares};
}

}  // namespace

SlabSpool::SlabSpool(const ContextLayout& layout, const Team& team, const OpenFile& context_file,
                     std::string folder, std::uint64_t memory_bytes)
    : spool_{std::move(folder), memory_bytes, &context_file},
      ranks_{team.size()},
      rooms_(layout.slabs.size() / ranks_ + 1) {
  if (!context_file.can_read_back()) return;
  for (std::size_t slab = team.rank(); slab < layout.slabs.size(); slab += ranks_)
    rooms_[slab / ranks_] = {layout.slabs[slab].position, layout.slabs[slab].bytes};
}

SlabCutter::SlabCutter(const ContextLayout& layout, SlabSpool& spool, std::uint64_t memory_bytes)
    : layout_{layout},
      spool_{spool},
      piece_bytes_{std::min(kTransferBytes, memory_bytes / (layout.slabs.size() + 1))},
      pending_(layout.slabs.size()),
      pieces_(layout.slabs.size()) {}

void SlabCutter::add(std::uint32_t profile, std::span<const Value> values) {
  if (values.empty()) return;
  const std::uint32_t* const first_column = layout_.first_column.data();
  const std::uint16_t* const metrics = layout_.metrics.data();
  for (const Value& value : values) __builtin_prefetch(metrics + first_column[value.context]);
  const Value* value = values.data();
  const Value* const past_last = value + values.size();
  std::size_t column = 0;
  const auto find_column = [&](std::size_t least) {
    column = std::max<std::size_t>(least, first_column[value->context]);
    while (metrics[column] != value->metric) ++column;
  };
  find_column(0);
  for (std::size_t slab = 0; value != past_last; ++slab) {
    const auto [first, limit, position, bytes] = layout_.slabs[slab];
    if (column >= limit) continue;
    char* const record = room_for(slab, std::min<std::size_t>(past_last - value, limit - column));
    char* out = record + kHeaderBytes;
    for (std::uint64_t previous = 0; column < limit; find_column(column + 1)) {
      const auto bits = std::bit_cast<std::uint64_t>(value->value);
      const std::size_t is_new = bits != std::exchange(previous, bits) ? 1 : 0;
      store(out, static_cast<std::uint16_t>(2 * (column - first) + is_new), bits);
      out += sizeof(std::uint16_t) + is_new * sizeof bits;
      if (++value == past_last) break;
    }
    store(record, profile, static_cast<std::uint32_t>(out - record - kHeaderBytes));
    pending_[slab].used += out - record;
  }
}

char* SlabCutter::room_for(std::size_t slab, std::size_t values) {
  Pending& pending = pending_[slab];
  const std::size_t bytes = kHeaderBytes + values * kLongestEntry;
  if (pending.used + bytes > piece_bytes_) put_aside(slab);
  if (pending.used + bytes > pending.buffer.size()) {
    pending.buffer.reserve(piece_bytes_);
    pending.buffer.resize(std::max(pending.used + bytes, std::min(2 * pending.used, piece_bytes_)));
  }
  return pending.buffer.data() + pending.used;
}

void SlabCutter::put_aside(std::size_t slab) {
  Pending& pending = pending_[slab];
  if (pending.used == 0) return;
  pieces_[slab].push_back(
      spool_.add(slab, {pending.buffer.data(), std::exchange(pending.used, 0)}));
}

void SlabCutter::finish(PiecesBySlab& all) {
  for (std::size_t slab = 0; slab < pending_.size(); ++slab) {
    put_aside(slab);
    std::string{}.swap(pending_[slab].buffer);
    all[slab].insert(all[slab].end(), pieces_[slab].begin(), pieces_[slab].end());
  }
}

// Finds where each column begins, and writes the indices between them.
void SlabBuilder::lay_out(const Slab& slab) {
  if (bytes_.empty()) {
    const std::uint64_t largest = std::ranges::max(layout_.slabs, {}, &Slab::bytes).bytes;
    bytes_ = with_room_for<char>(largest);
    bytes_.resize(largest);
  }
  ends_.clear();
  char* out = bytes_.data();
  for (std::size_t column = slab.first_column; column < slab.past_last_column; ++column) {
    ends_.push_back(out);
    out += layout_.columns[column].amount * sizeof(ContextValue);
    const std::size_t index_bytes = layout_.index_bytes_after(column);
    if (index_bytes == 0) continue;
    char* entry = std::exchange(out, out + index_bytes);
    store(out - 2, std::uint16_t{0});
    std::uint64_t first_value = 0;
    for (const auto& [context, metric, count] : layout_.columns_of(layout_.columns[column].place)) {
      store(entry, static_cast<std::uint16_t>(metric), first_value);
      entry += sizeof(ContextIndexEntry);
      first_value += count;
    }
  }
}

void SlabBuilder::fill(std::span<const std::string_view> records) {
  for (const std::string_view run : records) {
    for (const char* at = run.data(); at != run.data() + run.size(); at = end_of_record(at)) {
      record_of_[load<std::uint32_t>(at)] = at;
    }
  }
  char** const ends = ends_.data();
  for (std::uint32_t number = 0; const char*& record : record_of_) {
    ++number;  // the summary is the file's profile 0
    if (record == nullptr) continue;
    const char* const past_last = end_of_record(record);
    std::uint64_t bits = 0;
    for (const char* in = std::exchange(record, nullptr) + kHeaderBytes; in != past_last;) {
      const std::size_t entry = load<std::uint16_t>(in);
      const std::uint64_t is_new = entry & 1;
      bits ^= (bits ^ load<std::uint64_t>(in + sizeof(std::uint16_t))) & -is_new;
      in += sizeof(std::uint16_t) + is_new * sizeof bits;
      char* const out = ends[entry / 2];
      ends[entry / 2] = out + sizeof(ContextValue);
      store(out, number, bits);
    }
  }
}

std::vector<ColumnStatistics> SlabBuilder::write(const Slab& slab,
                                                 std::span<const std::string_view> records,
                                                 const OpenFile& file) {
  lay_out(slab);
  fill(records);
  std::vector<ColumnStatistics> statistics;
  statistics.reserve(ends_.size());
  // Bytes are written while the statistics still have them in the cache.
  std::size_t written = 0;
  const auto write_until = [&](std::size_t end) {
    file.write_at(slab.position + written, {bytes_.data() + written, end - written});
    written = end;
  };
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    const std::uint64_t count = layout_.columns[slab.first_column + i].amount;
    statistics.push_back(statistics_of(ends_[i] - count * sizeof(ContextValue), count));
    const std::size_t end = ends_[i] - bytes_.data();
    if (end - written >= kTransferBytes) write_until(end);
  }
  write_until(slab.bytes);
  return statistics;
}

}  // namespace culprit::database
