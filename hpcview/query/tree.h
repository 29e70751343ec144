// The calling context tree, arranged for queries. A context is named by its index into
// Metadata::contexts; these are in preorder, so a subtree is one run of indices.
//
// A *frame* is a context that was entered: an entry point, a called or inlined function, or an
// instruction on a call path without structure. Loops and lines lie lexically inside a frame.
//
// A *site* is one piece of code, whatever called it: all contexts of one function are one site,
// inlined or not, and so are all contexts of one of its loops or lines.
#pragma once

#include <vector>

#include "common/database/metadata.h"
#include "hpcview/query/place.h"

namespace culprit::query {

enum class Site : std::uint32_t {};

class Tree {
 public:
  static constexpr std::uint32_t kRoot = 0;

  // `metadata` must outlive the tree, and have its contexts in preorder.
  explicit Tree(const database::Metadata& metadata);

  [[nodiscard]] const database::Metadata& metadata() const { return metadata_; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(links_.size()); }
  [[nodiscard]] const database::Context& operator[](std::uint32_t context) const {
    return metadata_.contexts[context];
  }

  // The index just past the subtree of `context`.
  [[nodiscard]] std::uint32_t end(std::uint32_t context) const { return links_[context].end; }

  template <typename Visit>
  void for_each_child(std::uint32_t context, Visit visit) const {
    for (std::uint32_t child = context + 1; child < end(context); child = end(child)) visit(child);
  }

  [[nodiscard]] bool is_frame(std::uint32_t context) const { return frame(context) == context; }
  // The innermost frame that holds `context`, which may be itself.
  [[nodiscard]] std::uint32_t frame(std::uint32_t context) const { return links_[context].frame; }
  // The frame that called the frame `context`, past direct recursion; kRoot for an entry point.
  [[nodiscard]] std::uint32_t caller(std::uint32_t context) const { return links_[context].caller; }

  // A line without a number says nothing, so views pass over it.
  [[nodiscard]] bool is_blank(std::uint32_t context) const;

  [[nodiscard]] Site site(std::uint32_t context) const { return links_[context].site; }
  [[nodiscard]] Place place(std::uint32_t context) const;

 private:
  struct Links {
    std::uint32_t end = 0, frame = kRoot, caller = kRoot;
    Site site{};
  };

  const database::Metadata& metadata_;
  std::vector<Links> links_;
};

}  // namespace culprit::query
