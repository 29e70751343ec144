#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace culprit::structure {

// Numbers source paths in the order of their first use. The empty path, "unknown", is 0.
class FileTable {
 public:
  std::uint32_t number_of(const std::string& path) {
    const auto [found, is_new] = numbers_.try_emplace(path, paths_.size());
    if (is_new) paths_.push_back(path);
    return found->second;
  }

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::vector<std::string> paths_{""};
  std::unordered_map<std::string, std::uint32_t> numbers_{{"", 0}};
};

}  // namespace culprit::structure
