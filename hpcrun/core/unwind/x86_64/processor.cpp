#include "hpcrun/core/unwind/x86_64/processor.h"

asm(R"(
  .text
  .globl culprit_call_on_stack
  .hidden culprit_call_on_stack
  .type culprit_call_on_stack, @function
culprit_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size culprit_call_on_stack, . - culprit_call_on_stack
)");

namespace culprit::processor {
namespace {
constexpr std::uint64_t kEndbr64 = 0xfa1e0ff3;
}

bool ends_with_call(std::uint64_t bytes) {
  const auto from_end = [bytes](unsigned distance) {
    return (bytes >> (64 - 8 * distance)) & 0xff;
  };
  if (from_end(5) == 0xe8) return true;
  // An indirect call is FF /2. Its ModRM and SIB bytes say how long it is.
  for (unsigned length = 2; length <= 7; ++length) {
    const auto modrm = from_end(length - 1);
    if (from_end(length) != 0xff || (modrm & 0x38) != 0x10) continue;
    const auto mode = modrm >> 6;
    const bool has_sib = mode != 3 && (modrm & 7) == 4;
    const auto base = (has_sib && length > 2 ? from_end(length - 2) : modrm) & 7;
    const unsigned displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    if (length == 2 + (has_sib ? 1 : 0) + displacement) return true;
  }
  return false;
}

std::uint64_t target_of_call(std::uint64_t return_address, std::uint64_t bytes) {
  if ((bytes >> 24 & 0xff) != 0xe8) return 0;
  return return_address + static_cast<std::int32_t>(bytes >> 32);
}

bool is_stub(std::uint64_t code) {
  if ((code & 0xffffffff) == kEndbr64) code >>= 32;
  if ((code & 0xff) == 0xf2) code >>= 8;  // bnd
  return (code & 0xffff) == 0x25ff;       // jmp *slot(%rip)
}

int words_pushed_before(std::uint64_t code) {
  constexpr std::uint64_t kPushFramePointer = 0x55;
  constexpr std::uint64_t kReturn = 0xc3;
  // The whole of _fini, to which the loader jumps, is: sub $8,%rsp; add $8,%rsp; ret
  constexpr std::uint64_t kStartOfFini = 0x08c4834808ec8348;
  constexpr std::uint64_t kDropWordAndReturn = 0xc308c48348;
  if (code == kStartOfFini) return 0;
  if (sets_frame_pointer(code) || (code & 0xffffffffff) == kDropWordAndReturn) return 1;
  const bool begins_frame = (code & 0xff) == kPushFramePointer && sets_frame_pointer(code >> 8);
  const bool is_at_edge = (code & 0xffffffff) == kEndbr64 || (code & 0xff) == kReturn;
  return begins_frame || is_at_edge || is_stub(code) ? 0 : -1;
}

}  // namespace culprit::processor
