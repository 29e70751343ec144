#include "common/database/write/profile_file.h"

namespace culprit::database {

using namespace layout;

std::uint32_t ProfileFile::add(std::span<const Identifier> identity,
                               std::span<const Value> values) {
  profiles_.push_back(write_values(values));
  profiles_.back().identity = identities_.size();
  identities_.fixed(IdTupleHeader{static_cast<std::uint16_t>(identity.size())});
  for (const Identifier& part : identity) {
    identities_.fixed(
        IdentifierRecord{.kind = part.kind,
                         .flags = part.physical ? IdentifierRecord::kPhysical : std::uint16_t{0},
                         .logical_id = part.logical_id,
                         .physical_id = part.physical_id});
  }
  return static_cast<std::uint32_t>(profiles_.size() - 1);
}

void ProfileFile::finish(std::span<const Value> summary) {
  profiles_[0] = write_values(summary);
  profiles_[0].flags = ProfileRecord::kSummary;
  const std::uint64_t identities_at = file_.begin_section();
  file_.append(identities_.bytes());
  file_.end_section(kIdTuples);
  for (ProfileRecord& profile : std::span{profiles_}.subspan(1)) profile.identity += identities_at;
  file_.add_array_section(kProfiles, ArrayHeader{}, profiles_);
  file_.finish();
}

ProfileRecord ProfileFile::write_values(std::span<const Value> values) {
  std::vector<ProfileValue> packed;
  std::vector<ProfileIndexEntry> index;
  packed.reserve(values.size());
  for (const Value& value : values) {
    if (index.empty() || index.back().context != value.context) {
      index.push_back({value.context, packed.size()});
    }
    packed.push_back({value.metric, value.value});
  }
  ProfileRecord record{.value_count = packed.size(),
                       .values = file_.size(),
                       .index_count = static_cast<std::uint32_t>(index.size())};
  file_.append(bytes_of_all(packed));
  file_.align(4);
  record.index = file_.size();
  file_.append(bytes_of_all(index));
  return record;
}

}  // namespace culprit::database
