#include "hpcstruct/decode/x86_64/x86_64.h"

#include <elf.h>

#include <catch2/catch.hpp>

#include "common/base/bytes.h"

namespace culprit::hpcstruct {
namespace {

using namespace std::string_view_literals;
using Addresses = std::vector<std::uint64_t>;

// `text` lies at 0x1000 and has one computed jump; `table` lies at 0x2000.
template <typename Entry>
Addresses targets_in(std::string_view text, const std::vector<Entry>& table) {
  ByteWriter data;
  for (const Entry entry : table) data.fixed(entry);
  const Memory memory{{{0x1000, text, true}, {0x2000, data.bytes(), false}}};
  const std::vector<AddressRange> ranges{{0x1000, 0x1000 + text.size()}};
  const auto code = decode_ranges(*processor_for(EM_X86_64), memory, ranges);
  const auto jump = std::find_if(code.begin(), code.end(),
                                 [](const auto& i) { return i.flow == Flow::ComputedJump; });
  return x86_64::jump_targets(memory, code, jump - code.begin());
}

}  // namespace

TEST_CASE("an instruction's effect on the flow is decoded") {
  const auto [bytes, flow, target] = GENERATE(table<std::string_view, Flow, std::uint64_t>({
      {"\x75\xfe"sv, Flow::Branch, 0x100},                         // jne .
      {"\xe9\x10\0\0\0"sv, Flow::Jump, 0x115},                     // jmp .+0x15
      {"\xe8\xf0\xff\xff\xff"sv, Flow::Call, 0xf5},                // call .-0xb
      {"\xff\xd0"sv, Flow::Call, 0},                               // call *%rax
      {"\xff\x15\x10\0\0\0"sv, Flow::CallThroughSlot, 0x116},      // call *0x10(%rip)
      {"\xf2\xff\x25\x10\0\0\0"sv, Flow::JumpThroughSlot, 0x117},  // bnd jmp *0x10(%rip)
      {"\x3e\xff\xe0"sv, Flow::ComputedJump, 0},                   // notrack jmp *%rax
      {"\x48\x8d\x15\x10\0\0\0"sv, Flow::Next, 0x117},             // lea 0x10(%rip),%rdx
      {"\x62\xf1\xf5\x48\x58\xc2"sv, Flow::Next, 0},               // vaddpd %zmm2,%zmm1,%zmm0
      {"\xf3\xc3"sv, Flow::Return, 0},
      {"\x0f\x0b"sv, Flow::Trap, 0},
      {"\xe8"sv, Flow::Invalid, 0},
  }));
  const Instruction instruction = x86_64::decode(bytes, 0x100);
  CHECK(instruction.length == bytes.size());
  CHECK(instruction.flow == flow);
  CHECK(instruction.target == target);
}

TEST_CASE("a table of addresses ends where its range check says") {
  const auto text =
      "\x83\xf8\x01"            // cmp $1,%eax
      "\x77\x09"                // ja 0x100e
      "\xff\x24\xc5\0\x20\0\0"  // jmp *0x2000(,%rax,8)
      "\xc3\xc3\xc3"sv;
  CHECK(targets_in<std::uint64_t>(text, {0x100d, 0x100c, 0x100e}) == Addresses{0x100c, 0x100d});
}

TEST_CASE("a table of offsets is found past a nearer load of another address") {
  const auto text =
      "\x48\x8d\x15\xf9\x0f\0\0"  // lea 0x2000,%rdx
      "\x48\x8d\x15\xfe\x0f\0\0"  // lea 0x200c,%rdx
      "\x48\x63\x04\x82"          // movslq (%rdx,%rax,4),%rax
      "\x48\x01\xd0"              // add %rdx,%rax
      "\xff\xe0"                  // jmp *%rax
      "\xc3\xc3"sv;
  CHECK(targets_in<std::int32_t>(text, {-0xfe9, -0xfe8, 0, 12345}) == Addresses{0x1017, 0x1018});
}

TEST_CASE("a tail call through a pointer has no targets") {
  CHECK(targets_in<std::uint64_t>("\x48\x8b\x07\xff\xe0"sv, {0x1000}).empty());
}

}  // namespace culprit::hpcstruct
