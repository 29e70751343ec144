// Symbols, stubs and unwind entries each claim pieces of the code. Symbols and stubs are trusted
// first; an unwind entry makes a nameless function only where none of them lies. Where two pieces
// overlap, as in assembly with several entries, the later one takes over from its start. A cold
// part then joins the function that it is named after.
#include "hpcstruct/elf/functions.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "common/structure/ranges.h"
#include "hpcstruct/elf/names.h"

namespace culprit::hpcstruct {
namespace {

using structure::find_range;

struct Piece {
  AddressRange range;  // empty for a symbol that states no size
  std::string_view symbol;
  bool is_stub = false;
};

void sort_by_address(std::vector<Piece>& pieces) {
  std::stable_sort(pieces.begin(), pieces.end(),
                   [](const Piece& a, const Piece& b) { return a.range.first < b.range.first; });
}

// The best name for each address. `symbols` are ascending, and all lie in code.
std::vector<Piece> named_pieces(const std::vector<Symbol>& symbols, const Memory& memory) {
  std::vector<Piece> pieces;
  for (auto alias = symbols.begin(); alias != symbols.end();) {
    const Symbol* best = &*alias;
    std::uint64_t size = 0;
    for (; alias != symbols.end() && alias->address == best->address; ++alias) {
      if (best->name != alias->name && is_better_alias(*alias, *best)) best = &*alias;
      size = std::max(size, alias->size);
    }
    size = std::min(size, memory.code_from(best->address).size());
    const bool is_label =
        size == 0 && !pieces.empty() && best->address < pieces.back().range.past_last;
    if (!is_label) pieces.push_back({{best->address, best->address + size}, best->name});
  }
  return pieces;
}

std::string_view target_of(const Stub& stub, const ImportsBySlot& imports,
                           const std::vector<Piece>& named) {
  const auto import = imports.find(stub.slot);
  if (import == imports.end()) return {};
  if (!import->second.name.empty()) return import->second.name;
  const Piece* resolver = find_range(named, import->second.definition);
  return resolver != nullptr ? resolver->symbol : "";
}

void add_stubs(std::vector<Piece>& pieces, const FunctionEvidence& evidence) {
  std::vector<Piece> stubs;
  for (const Stub& stub : evidence.stubs) {
    const std::string_view target = target_of(stub, evidence.imports, pieces);
    const bool continues_nameless = target.empty() && !stubs.empty() &&
                                    stubs.back().symbol.empty() &&
                                    stubs.back().range.past_last == stub.range.first;
    if (continues_nameless) {
      stubs.back().range.past_last = stub.range.past_last;
    } else {
      stubs.push_back({stub.range, target, true});
    }
  }
  pieces.insert(pieces.end(), stubs.begin(), stubs.end());
  sort_by_address(pieces);
}

// One that starts at a symbol without a size gives it that size, in `make_disjoint`.
void add_unwind_ranges(std::vector<Piece>& pieces, const std::vector<AddressRange>& ranges) {
  std::vector<Piece> nameless;
  for (const AddressRange& range : ranges) {
    // That of a signal's return trampoline starts one byte before its symbol.
    if (find_range(pieces, range.first) == nullptr &&
        find_range(pieces, range.first + 1) == nullptr) {
      nameless.push_back({range});
    }
  }
  pieces.insert(pieces.end(), nameless.begin(), nameless.end());
  sort_by_address(pieces);
}

std::vector<Piece> make_disjoint(const std::vector<Piece>& pieces, const Memory& memory) {
  std::vector<Piece> result;
  for (Piece piece : pieces) {
    const std::uint64_t room = memory.code_from(piece.range.first).size();
    if (room == 0) continue;
    piece.range.past_last = std::min(piece.range.past_last, piece.range.first + room);
    if (!result.empty() && result.back().range.first == piece.range.first) {
      result.back().range.past_last =
          std::max(result.back().range.past_last, piece.range.past_last);
      continue;
    }
    if (!result.empty() && result.back().range.past_last > piece.range.first) {
      piece.range.past_last = std::max(piece.range.past_last, result.back().range.past_last);
      result.back().range.past_last = piece.range.first;
    }
    result.push_back(piece);
  }
  return result;
}

// Ends each piece that still has no size at the next piece, or with its section or segment.
void size_the_rest(std::vector<Piece>& pieces, const std::vector<AddressRange>& sections,
                   const Memory& memory) {
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    AddressRange& range = pieces[i].range;
    if (range.first < range.past_last) continue;
    range.past_last = range.first + memory.code_from(range.first).size();
    if (const AddressRange* section = find_range(sections, range.first)) {
      range.past_last = std::min(range.past_last, section->past_last);
    }
    if (i + 1 < pieces.size()) {
      range.past_last = std::min(range.past_last, pieces[i + 1].range.first);
    }
  }
}

// From the address of each cold part to that of its function. Static functions may share a name,
// so one from the same object file is preferred.
std::map<std::uint64_t, std::uint64_t> owners_of_cold_parts(const std::vector<Symbol>& symbols) {
  std::unordered_multimap<std::string_view, const Symbol*> parts_by_owner;
  for (const Symbol& symbol : symbols) {
    if (const auto owner = owner_of_cold_part(symbol.name)) parts_by_owner.emplace(*owner, &symbol);
  }
  std::map<std::uint64_t, std::uint64_t> owners;
  if (parts_by_owner.empty()) return owners;
  std::unordered_set<std::uint64_t> certain;
  for (const Symbol& symbol : symbols) {
    const auto [first, last] = parts_by_owner.equal_range(symbol.name);
    for (auto entry = first; entry != last; ++entry) {
      const Symbol& part = *entry->second;
      const bool same_file = part.object_file == symbol.object_file;
      if (same_file) certain.insert(part.address);
      if (same_file || (symbol.object_file == 0 && !certain.contains(part.address))) {
        owners[part.address] = symbol.address;
      }
      owners.try_emplace(part.address, symbol.address);  // the linker made a hidden symbol local
    }
  }
  return owners;
}

}  // namespace

std::string name_of(const Function& function) {
  if (!function.is_stub) return readable_name(function.symbol);
  return function.symbol.empty() ? ".plt" : readable_name(function.symbol) + "@plt";
}

FunctionIndex::FunctionIndex(FunctionEvidence evidence, const Memory& memory) {
  std::vector<Symbol>& symbols = evidence.symbols;
  std::erase_if(symbols, [&](const Symbol& s) { return memory.code_from(s.address).empty(); });
  std::stable_sort(symbols.begin(), symbols.end(),
                   [](const Symbol& a, const Symbol& b) { return a.address < b.address; });
  std::vector<Piece> pieces = named_pieces(symbols, memory);
  add_stubs(pieces, evidence);
  add_unwind_ranges(pieces, evidence.unwind_ranges);
  pieces = make_disjoint(pieces, memory);
  size_the_rest(pieces, evidence.code_sections, memory);

  const auto owners = owners_of_cold_parts(symbols);
  const auto body_of = [&](const Piece& piece) -> const Piece& {
    const auto owner = owners.find(piece.range.first);
    if (owner == owners.end()) return piece;
    const Piece* body = find_range(pieces, owner->second);
    return body != nullptr && !owners.contains(body->range.first) ? *body : piece;
  };
  std::vector<std::size_t> numbers;  // for each piece that is a body, its function
  for (const Piece& piece : pieces) {
    numbers.push_back(functions_.size());
    if (&body_of(piece) != &piece) continue;
    functions_.push_back({piece.symbol, piece.range.first, {}, piece.is_stub});
  }
  for (const Piece& piece : pieces) {
    const std::size_t function = numbers[&body_of(piece) - pieces.data()];
    structure::append_range(functions_[function].ranges, piece.range);
    parts_.push_back({piece.range, function});
  }
  imports_ = std::move(evidence.imports);
}

const FunctionIndex::Part* FunctionIndex::part_at(std::uint64_t address) const {
  return find_range(parts_, address);
}

const Function* FunctionIndex::function_at(std::uint64_t address) const {
  const Part* part = part_at(address);
  return part != nullptr ? &functions_[part->function] : nullptr;
}

const Import* FunctionIndex::import_at(std::uint64_t slot) const {
  const auto import = imports_.find(slot);
  return import != imports_.end() ? &import->second : nullptr;
}

}  // namespace culprit::hpcstruct
