#include "hpcprof/merge/context_tree.h"

namespace culprit::hpcprof {
namespace {

template <typename Map, typename Entry>
std::uint32_t index_of(Map& indices, const typename Map::key_type& key, std::vector<Entry>& table,
                       const Entry& entry) {
  const auto [found, is_new] = indices.try_emplace(key, table.size());
  if (is_new) table.push_back(entry);
  return found->second;
}

}  // namespace

std::uint32_t ContextTree::module(const std::string& path) {
  return index_of(modules_, path, metadata_.modules, path);
}

std::uint32_t ContextTree::file(const std::string& path) {
  return index_of(files_, path, metadata_.files, {path});
}

std::uint32_t ContextTree::function(const database::Function& function) {
  const auto& [name, module, offset, file, line] = function;
  return index_of(functions_, {module, offset, file, line, name}, metadata_.functions, function);
}

std::uint32_t ContextTree::context(const database::Context& context) {
  const auto& [id, parent, kind, relation, entry, function, file, line, module, offset] = context;
  const std::uint32_t index =
      index_of(contexts_, {parent, kind, relation, entry, function, file, line, module, offset},
               metadata_.contexts, context);
  return metadata_.contexts[index].id = index;
}

}  // namespace culprit::hpcprof
