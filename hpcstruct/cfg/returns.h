// Which calls do not return. The code after such a call is unrelated to it, and an edge between
// the two would often close a loop that does not exist.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "hpcstruct/decode/processor.h"
#include "hpcstruct/elf/functions.h"

namespace culprit::hpcstruct {

// For one thread. Its answers do not depend on the order of the questions.
class ReturnAnalysis {
 public:
  ReturnAnalysis(const Processor& processor, const Memory& memory, const FunctionIndex& index)
      : processor_{processor}, memory_{memory}, index_{index} {}

  // True unless the callee is known never to return.
  bool may_return(const Instruction& call);

 private:
  struct Search;

  [[nodiscard]] bool is_listed(const Instruction& transfer) const;
  [[nodiscard]] bool reaches_return(const Instruction& call) const;
  bool run_returns(std::uint64_t address, Search& search) const;
  bool transfer_returns(const Instruction& transfer, Search& search) const;

  const Processor& processor_;
  const Memory& memory_;
  const FunctionIndex& index_;
  std::unordered_map<std::uint64_t, bool> answers_;  // by the call's target or slot
};

}  // namespace culprit::hpcstruct
