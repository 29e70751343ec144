// The callee of another binary is judged by its name. One in this binary is searched for a path to
// a return, through its jumps and tail calls. Its own calls are judged by name alone, so the search
// stays small and never meets recursion. In any doubt, a call returns.
#include "hpcstruct/cfg/returns.h"

#include <algorithm>
#include <unordered_set>

namespace culprit::hpcstruct {
namespace {

// Functions that report an error and stop are short; a longer search is taken to return.
constexpr int kMostInstructions = 4000;

bool is_known_not_to_return(std::string_view symbol) {
  static const std::unordered_set<std::string_view> names = {"_Exit",
                                                             "_Unwind_Resume",
                                                             "_ZSt9terminatev",
                                                             "__assert_fail",
                                                             "__assert_perror_fail",
                                                             "__chk_fail",
                                                             "__cxa_bad_cast",
                                                             "__cxa_bad_typeid",
                                                             "__cxa_call_terminate",
                                                             "__cxa_call_unexpected",
                                                             "__cxa_rethrow",
                                                             "__cxa_throw",
                                                             "__cxa_throw_bad_array_new_length",
                                                             "__fortify_fail",
                                                             "__longjmp_chk",
                                                             "__stack_chk_fail",
                                                             "_exit",
                                                             "_gfortran_os_error",
                                                             "_gfortran_os_error_at",
                                                             "_gfortran_runtime_error",
                                                             "_gfortran_runtime_error_at",
                                                             "_longjmp",
                                                             "abort",
                                                             "err",
                                                             "errx",
                                                             "exit",
                                                             "longjmp",
                                                             "pthread_exit",
                                                             "quick_exit",
                                                             "siglongjmp",
                                                             "thrd_exit",
                                                             "verr",
                                                             "verrx"};
  // std::__throw_length_error and its many siblings, in libstdc++ and libc++.
  const bool in_std = symbol.starts_with("_ZSt") || symbol.starts_with("_ZNSt3__1");
  return names.contains(symbol) || (in_std && symbol.find("__throw_") < 12) ||
         symbol.starts_with("_ZSt17rethrow_exception") || symbol.starts_with("_gfortran_stop_") ||
         symbol.starts_with("_gfortran_error_stop_");
}

bool uses_slot(const Instruction& transfer) {
  return transfer.flow == Flow::CallThroughSlot || transfer.flow == Flow::JumpThroughSlot;
}

}  // namespace

struct ReturnAnalysis::Search {
  std::vector<std::uint64_t> pending;
  std::unordered_set<std::uint64_t> seen;
  int instructions_left = kMostInstructions;

  void add(std::uint64_t address) {
    if (seen.insert(address).second) pending.push_back(address);
  }
};

bool ReturnAnalysis::may_return(const Instruction& call) {
  if (call.target == 0) return true;
  const auto [answer, is_new] = answers_.try_emplace(call.target);
  if (is_new) answer->second = reaches_return(call);
  return answer->second;
}

bool ReturnAnalysis::is_listed(const Instruction& transfer) const {
  if (uses_slot(transfer)) {
    const Import* import = index_.import_at(transfer.target);
    return import != nullptr && is_known_not_to_return(import->name);
  }
  // A program may have its own `err`; only a stub's name is sure to mean the library's.
  const Function* callee = index_.function_at(transfer.target);
  return callee != nullptr && callee->entry == transfer.target &&
         (callee->is_stub || callee->symbol.starts_with('_') || callee->symbol == "abort") &&
         is_known_not_to_return(callee->symbol);
}

bool ReturnAnalysis::reaches_return(const Instruction& call) const {
  Search search;
  if (transfer_returns(call, search)) return true;
  while (!search.pending.empty()) {
    const std::uint64_t address = search.pending.back();
    search.pending.pop_back();
    if (run_returns(address, search)) return true;
  }
  return false;
}

// Adds the target of a jump to the search. True if it cannot be followed.
bool ReturnAnalysis::transfer_returns(const Instruction& transfer, Search& search) const {
  if (!uses_slot(transfer)) {
    if (!is_listed(transfer)) search.add(transfer.target);
    return false;
  }
  const Import* import = index_.import_at(transfer.target);
  if (import == nullptr || import->name.empty()) return true;
  if (import->definition == 0) return !is_listed(transfer);
  search.add(import->definition);
  return false;
}

// Follows the instructions from `address` for as long as one leads to the next.
bool ReturnAnalysis::run_returns(std::uint64_t address, Search& search) const {
  const FunctionIndex::Part* part = index_.part_at(address);
  if (part == nullptr) return true;
  std::string_view bytes = memory_.code_from(address).substr(0, part->range.past_last - address);
  while (!bytes.empty() && --search.instructions_left > 0) {
    const Instruction instruction = processor_.decode(bytes, address);
    bytes.remove_prefix(instruction.length);
    address = instruction.end();
    switch (instruction.flow) {
      case Flow::Next:
        break;
      case Flow::Call:
      case Flow::CallThroughSlot:
        // A call into the function's own middle is a trick with the stack, such as a retpoline.
        if (instruction.target > address && instruction.target < part->range.past_last) return true;
        if (bytes.empty() || is_listed(instruction)) return false;
        break;
      case Flow::Branch:
        search.add(instruction.target);
        break;
      case Flow::Jump:
      case Flow::JumpThroughSlot:
        return transfer_returns(instruction, search);
      case Flow::Trap:
        return false;
      default:
        return true;
    }
  }
  return true;
}

}  // namespace culprit::hpcstruct
