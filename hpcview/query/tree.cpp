#include "hpcview/query/tree.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace culprit::query {
namespace {

using database::Context;
using database::ContextKind;

// Numbers the sites. Where the source is known it identifies the code, so that the copies which
// inlining, cloning and unrolling leave are one site. Otherwise the address does.
class SiteNumbers {
 public:
  explicit SiteNumbers(const database::Metadata& metadata)
      : metadata_{metadata}, by_function_(metadata.functions.size(), kUnnumbered) {}

  // `holder` is the site that `context` lies in lexically, or the root's for a frame.
  Site of(const Context& context, Site holder) {
    if (context.kind == ContextKind::Function && context.function != kNone) {
      Site& site = by_function_[context.function];
      if (site == kUnnumbered) site = of_function(place_of(metadata_, context));
      return site;
    }
    if (context.kind == ContextKind::Entry) {
      return number(by_name_, {database::name_of(context.entry_type), kNone, kNone, {}, 0});
    }
    const bool by_source = context.line != 0 && context.kind != ContextKind::Instruction;
    return number(by_position_,
                  {holder, context.kind, context.file, context.line,
                   by_source ? kNone : context.module, by_source ? 0 : context.offset});
  }

 private:
  static constexpr Site kUnnumbered{kNone};

  Site of_function(const Place& place) {
    if (place.line != 0) return number(by_name_, {place.name, place.file_index, place.line, {}, 0});
    return number(by_name_, {place.name, place.file_index, 0, place.module, place.offset});
  }

  template <typename Key>
  Site number(std::map<Key, Site>& sites, const Key& key) {
    const auto [at, is_new] = sites.try_emplace(key, Site{count_});
    if (is_new) ++count_;
    return at->second;
  }

  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  const database::Metadata& metadata_;
  U32 count_ = 1;  // the root's is 0
  std::vector<Site> by_function_;
  std::map<std::tuple<std::string_view, U32, U32, std::string_view, U64>, Site> by_name_;
  std::map<std::tuple<Site, ContextKind, U32, U32, U32, U64>, Site> by_position_;
};

}  // namespace

Tree::Tree(const database::Metadata& metadata)
    : metadata_{metadata}, links_(metadata.contexts.size()) {
  SiteNumbers sites{metadata};
  for (std::uint32_t index = 1; index < size(); ++index) {
    const Context& context = (*this)[index];
    const Links& parent = links_[context.parent];
    Links& links = links_[index];
    if (context.kind == ContextKind::Function || context.relation != database::Relation::Lexical) {
      links.frame = index;
      links.site = sites.of(context, site(kRoot));
      links.caller = links.site == site(parent.frame) ? caller(parent.frame) : parent.frame;
    } else {
      links.frame = parent.frame;
      links.site = sites.of(context, parent.site);
    }
  }
  for (std::uint32_t index = size(); index-- > 0;) {
    links_[index].end = std::max(end(index), index + 1);
    if (index == kRoot) break;
    Links& parent = links_[(*this)[index].parent];
    parent.end = std::max(parent.end, end(index));
  }
}

bool Tree::is_blank(std::uint32_t context) const {
  const Context& record = (*this)[context];
  return record.kind == ContextKind::Line && record.line == 0 && !is_frame(context);
}

Place Tree::place(std::uint32_t context) const {
  Place place = place_of(metadata_, (*this)[context]);
  if (place.module.empty() && !is_frame(context)) {
    place.module = place_of(metadata_, (*this)[frame(context)]).module;
  }
  return place;
}

}  // namespace culprit::query
