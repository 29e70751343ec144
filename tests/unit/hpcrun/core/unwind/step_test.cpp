#include "hpcrun/core/unwind/step.h"

#include <catch2/catch.hpp>
#include <numeric>

#include "tests/unit/hpcrun/core/unwind/example_tables.h"

using namespace culprit;
using namespace culprit::core;
using example::bytes;

namespace {

// Word n holds 1000 + n.
struct Stack {
  Stack() { std::iota(std::begin(words), std::end(words), 1000); }
  [[nodiscard]] std::uint64_t at(std::size_t word) const {
    return reinterpret_cast<std::uint64_t>(&words[word]);
  }
  std::uint64_t words[32];
};

std::optional<FrameRegisters> step(const std::string& instructions, std::uint64_t offset,
                                   Registers registers) {
  const std::string tables = example::unwind_tables(instructions);
  const Image image = example::image_of(tables);
  FrameRules rules;
  if (!find_frame_rules(image, image.eh_frame_hdr + example::kFunctionAt + offset, rules))
    return {};
  CheckedMemory memory{{}, 0};
  const auto caller = step_by_rules(rules, registers, memory);
  return caller ? std::optional{caller->frame()} : std::nullopt;
}

Registers frame(std::uint64_t sp, std::uint64_t fp, std::uint64_t pc = 0) {
  return Registers{FrameRegisters{pc, sp, fp}};
}

}  // namespace

TEST_CASE("each instruction of a prologue and an epilogue has its own rule") {
  const std::string code =
      bytes({DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16, DW_CFA_offset | 6, 2,
             DW_CFA_advance_loc | 3, DW_CFA_def_cfa_register, 6, DW_CFA_advance_loc | 10,
             DW_CFA_remember_state, DW_CFA_def_cfa, 7, 8, DW_CFA_restore | 6,
             DW_CFA_advance_loc | 1, DW_CFA_restore_state});
  const Stack stack;
  const auto caller_at = [&](std::uint64_t offset) {
    const auto caller = step(code, offset, frame(stack.at(0), stack.at(10))).value();
    return std::vector{caller.pc, caller.sp, caller.fp};
  };
  using Words = std::vector<std::uint64_t>;
  CHECK(caller_at(0) == Words{1000, stack.at(1), stack.at(10)});
  CHECK(caller_at(3) == Words{1001, stack.at(2), 1000});
  CHECK(caller_at(4) == Words{1011, stack.at(12), 1010});
  CHECK(caller_at(14) == caller_at(0));
  CHECK(caller_at(255) == caller_at(4));
  CHECK(!step(code, 256, frame(stack.at(0), 0)));
  CHECK(!step(code, -1, frame(stack.at(0), 0)));
}

TEST_CASE("a PLT stub has pushed a word from its eleventh byte on") {
  const std::string code =
      bytes({DW_CFA_def_cfa_expression, 11, DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and,
             DW_OP_lit11, DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus});
  const Stack stack;
  CHECK(step(code, 0, frame(stack.at(0), 0, 0x106)).value().pc == 1000);
  CHECK(step(code, 0, frame(stack.at(0), 0, 0x10b)).value().pc == 1001);
}

TEST_CASE("the stale rule in the epilogue of a realigned frame does not skip a caller") {
  const std::string code = bytes({DW_CFA_def_cfa, 10, 0, DW_CFA_expression, 6, 2, DW_OP_breg6, 0});
  const Stack stack;
  const auto callers_fp = [&](std::uint64_t fp) {
    Registers registers = frame(stack.at(0), fp);
    registers.set(10, stack.at(8));
    return step(code, 0, registers).value().fp;
  };
  CHECK(callers_fp(stack.at(2)) == 1002);
  CHECK(callers_fp(stack.at(20)) == stack.at(20));
}

TEST_CASE("a step fails if it needs what is not there") {
  const Stack stack;
  CHECK(!step("", 0, frame(16, 0)));
  CHECK(!step(bytes({DW_CFA_def_cfa, 3, 8}), 0, frame(stack.at(0), 0)));
  CHECK(!step(bytes({DW_CFA_restore_state}), 0, frame(stack.at(0), 0)));
  CHECK(!step(bytes({DW_CFA_def_cfa_expression, 3, DW_OP_skip, 0xfd, 0xff}), 0,
              frame(stack.at(0), 0)));
}

TEST_CASE("some instructions alone tell where the return address is") {
  const auto pushed_before = [](std::initializer_list<int> code) {
    return processor::words_pushed_before(
        ByteReader{bytes(code) + "\x90\x90\x90\x90\x90\x90\x90"}.fixed<std::uint64_t>());
  };
  CHECK(pushed_before({0x48, 0x83, 0xec, 8, 0x48, 0x83, 0xc4, 8}) == 0);  // _fini
  CHECK(pushed_before({0x48, 0x83, 0xc4, 8, 0xc3}) == 1);
  CHECK(pushed_before({0x55, 0x48, 0x89, 0xe5}) == 0);  // push %rbp; mov %rsp,%rbp
  CHECK(pushed_before({0x48, 0x89, 0xe5}) == 1);
  CHECK(pushed_before({0xf2, 0xff, 0x25}) == 0);  // a stub
  CHECK(pushed_before({0x48, 0x83, 0xec, 8}) == -1);
}

TEST_CASE("calls are told from other instructions") {
  const auto ends_with_call = [](std::initializer_list<int> code) {
    std::uint64_t word = 0x9090909090909090;
    for (const int byte : code) word = word >> 8 | static_cast<std::uint64_t>(byte) << 56;
    return processor::ends_with_call(word);
  };
  CHECK(ends_with_call({0xe8, 1, 2, 3, 4}));
  CHECK(ends_with_call({0x41, 0xff, 0xd4}));              // call *%r12
  CHECK(ends_with_call({0xff, 0x50, 0x18}));              // call *0x18(%rax)
  CHECK(ends_with_call({0xff, 0x15, 1, 2, 3, 4}));        // call *slot(%rip)
  CHECK(ends_with_call({0xff, 0x14, 0xc5, 1, 2, 3, 4}));  // call *table(,%rax,8)
  CHECK(!ends_with_call({0xff, 0xe0}));                   // jmp *%rax
  CHECK(!ends_with_call({0xff, 0xd0, 0xc3}));
}
