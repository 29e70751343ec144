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

}  // namespace culprit::processor
