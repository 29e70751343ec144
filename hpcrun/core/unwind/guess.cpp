#include "hpcrun/core/unwind/guess.h"

#include "hpcrun/core/unwind/frame_table.h"

namespace culprit::core {
namespace {

class Guesser {
 public:
  Guesser(const FrameRegisters& callee, Generation generation, CheckedMemory& memory)
      : callee_{callee}, generation_{generation}, memory_{memory} {}

  std::optional<FrameRegisters> step(bool interrupted) {
    const int pushed = interrupted ? processor::words_pushed_before(word_at(callee_.pc)) : -1;
    if (pushed >= 0) return from_slot(callee_.sp + 8 * static_cast<std::uint64_t>(pushed), 0);
    if (const std::uint64_t set_at = find_setting_of_frame_pointer()) return from_frame(set_at);
    if (!interrupted) return std::nullopt;
    // A leaf in assembly often pushes nothing, and _init moves the stack by one word.
    const auto caller = from_slot(callee_.sp, callee_.pc);
    return caller ? caller : from_slot(callee_.sp + 8, callee_.pc);
  }

 private:
  // Bounds the time of a sample; a frame further into its function than this ends the path.
  static constexpr std::uint64_t kLongestSearch = 16384;

  // 0 if it cannot be read.
  std::uint64_t word_at(std::uint64_t address) {
    std::uint64_t word = 0;
    return memory_.read(address, word) ? word : 0;
  }

  [[nodiscard]] bool has_information(std::uint64_t address) const {
    const Module& module = module_numbered(find_module(address, generation_));
    return find_frame_description(module.image, address).has_value();
  }

  // The nearest instruction before the frame's that sets it; 0 if that is another function's.
  std::uint64_t find_setting_of_frame_pointer() {
    std::uint64_t code = 0;
    for (std::uint64_t at = callee_.pc - 1; callee_.pc - at < kLongestSearch; --at) {
      // Code that has information is another function's, and so is all before it.
      constexpr std::uint64_t kCheckedEvery = 32;
      if (!memory_.read(at, code) || (at % kCheckedEvery == 0 && has_information(at))) break;
      if (processor::sets_frame_pointer(code)) return has_information(at) ? 0 : at;
    }
    return 0;
  }

  // Whether a call precedes `address` that may have led to the function around `inside`, if that
  // is given. A call through a pointer or a stub could lead anywhere.
  bool is_return_address(std::uint64_t address, std::uint64_t inside) {
    const std::uint64_t before = word_at(address - 8);
    if (!processor::ends_with_call(before)) return false;
    const std::uint64_t target = processor::target_of_call(address, before);
    if (inside == 0 || target == 0 || processor::is_stub(word_at(target))) return true;
    return inside - target < kLongestSearch && !has_information(target);
  }

  std::optional<FrameRegisters> from_slot(std::uint64_t slot, std::uint64_t inside) {
    const std::uint64_t pc = word_at(slot);
    if (!is_return_address(pc, inside)) return std::nullopt;
    return FrameRegisters{pc, slot + 8, callee_.fp};
  }

  std::optional<FrameRegisters> from_frame(std::uint64_t set_at) {
    auto caller = callee_.fp >= callee_.sp ? from_slot(callee_.fp + 8, set_at) : std::nullopt;
    if (caller) caller->fp = word_at(callee_.fp);
    return caller;
  }

  const FrameRegisters& callee_;
  Generation generation_;
  CheckedMemory& memory_;
};

}  // namespace

std::optional<FrameRegisters> step_by_guess(const FrameRegisters& callee, bool interrupted,
                                            Generation generation, CheckedMemory& memory) {
  return Guesser{callee, generation, memory}.step(interrupted);
}

}  // namespace culprit::core
