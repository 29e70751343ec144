// Builds the database's tree and its tables, holding each thing once.
#pragma once

#include <map>
#include <unordered_map>

#include "common/database/metadata.h"

namespace culprit::hpcprof {

// Each function returns the index of an equal entry, after adding one if there was none.
class ContextTree {
 public:
  explicit ContextTree(database::Metadata& metadata) : metadata_{metadata} {
    metadata.contexts.assign(1, {});
  }

  std::uint32_t module(const std::string& path);
  std::uint32_t file(const std::string& path);
  std::uint32_t function(const database::Function& function);
  std::uint32_t context(const database::Context& context);  // whose `id` is ignored

 private:
  using Index = std::uint32_t;
  using ContextKey =
      std::tuple<Index, database::ContextKind, database::Relation, database::EntryType, Index,
                 Index, std::uint32_t, Index, std::uint64_t>;

  database::Metadata& metadata_;
  std::unordered_map<std::string, Index> modules_;
  std::unordered_map<std::string, Index> files_;
  std::map<std::tuple<Index, std::uint64_t, Index, std::uint32_t, std::string>, Index> functions_;
  std::map<ContextKey, Index> contexts_;
};

}  // namespace culprit::hpcprof
