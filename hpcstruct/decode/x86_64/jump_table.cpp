// A `switch` becomes a jump through a table, in one of two forms:
//
//   offsets from the table's start          whole addresses
//     lea    table(%rip),%rdx
//     cmp    $last,%eax                       cmp $last,%eax
//     ja     default                          ja  default
//     movslq (%rdx,%rax,4),%rax               jmp *table(,%rax,8)
//     add    %rdx,%rax
//     jmp    *%rax
//
// The instructions before the jump tell the form and the length. The `lea` may be far away, hoisted
// out of a loop, and no flow graph exists yet to follow. So each `lea` into the right register is
// tried, nearest first, until one names a table whose entries are instructions of this function.
#include <Zydis/Decoder.h>
#include <Zydis/Register.h>

#include <algorithm>

#include "common/base/bytes.h"
#include "hpcstruct/decode/x86_64/x86_64.h"

namespace culprit::hpcstruct::x86_64 {
namespace {

// The scheduler may move unrelated instructions into the pattern, but not many.
constexpr std::size_t kPatternInstructions = 24;
// These two bound the work on corrupt code, and are far above what compilers produce.
constexpr std::size_t kMostEntries = 8192;
constexpr std::size_t kFarthestLea = 20000;

struct Detail {
  ZydisDecodedInstruction instruction{};
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]{};

  // The whole register that an operand is part of; none if it is not a register.
  [[nodiscard]] ZydisRegister register_of(int operand) const {
    if (operands[operand].type != ZYDIS_OPERAND_TYPE_REGISTER) return ZYDIS_REGISTER_NONE;
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64,
                                            operands[operand].reg.value);
  }
};

struct Table {
  bool holds_offsets = false;
  std::uint64_t displacement = 0;
  ZydisRegister bases[2] = {};  // either may hold the table's address; none if that is fixed
};

class TableFinder {
 public:
  TableFinder(const Memory& memory, std::span<const Instruction> code, std::size_t jump)
      : memory_{memory}, code_{code}, jump_{jump} {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  }

  [[nodiscard]] std::vector<std::uint64_t> targets() const {
    const std::optional<Table> table = form();
    if (!table) return {};
    const std::optional<std::size_t> count = entry_count();
    if (table->bases[0] == ZYDIS_REGISTER_NONE) return read(*table, table->displacement, count);
    for (std::size_t back = 1; back < std::min(code_.size(), kFarthestLea); ++back) {
      const std::size_t at = (jump_ + code_.size() - back) % code_.size();
      if (code_[at].flow != Flow::Next || code_[at].target == 0) continue;
      const ZydisRegister loaded = detail(at).register_of(0);
      if (loaded != table->bases[0] && loaded != table->bases[1]) continue;
      auto found = read(*table, code_[at].target + table->displacement, count);
      if (!found.empty()) return found;
    }
    return {};
  }

 private:
  [[nodiscard]] Detail detail(std::size_t at) const {
    const std::string_view bytes = memory_.code_from(code_[at].address);
    Detail result;
    const ZyanStatus status = ZydisDecoderDecodeFull(&decoder_, bytes.data(), bytes.size(),
                                                     &result.instruction, result.operands);
    return ZYAN_SUCCESS(status) ? result : Detail{};
  }

  [[nodiscard]] std::size_t pattern_start() const {
    return jump_ - std::min(jump_, kPatternInstructions);
  }

  [[nodiscard]] Detail last_writer_of(ZydisRegister wanted) const {
    for (std::size_t at = jump_; at-- > pattern_start() && code_[at].may_continue();) {
      const Detail candidate = detail(at);
      const bool writes = (candidate.operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
      if (writes && candidate.register_of(0) == wanted) return candidate;
    }
    return {};
  }

  static std::optional<Table> table_of_addresses(const ZydisDecodedOperand& operand) {
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.scale != 8) return std::nullopt;
    return Table{.displacement = static_cast<std::uint64_t>(operand.mem.disp.value),
                 .bases = {operand.mem.base}};
  }

  [[nodiscard]] std::optional<Table> form() const {
    const Detail jump = detail(jump_);
    if (jump.register_of(0) == ZYDIS_REGISTER_NONE) return table_of_addresses(jump.operands[0]);
    const Detail writer = last_writer_of(jump.register_of(0));
    const ZydisDecodedOperand& source = writer.operands[1];
    switch (writer.instruction.mnemonic) {
      case ZYDIS_MNEMONIC_MOV:
        return table_of_addresses(source);
      case ZYDIS_MNEMONIC_ADD:
        return Table{.holds_offsets = true, .bases = {jump.register_of(0), writer.register_of(1)}};
      case ZYDIS_MNEMONIC_LEA:
        return Table{.holds_offsets = true, .bases = {source.mem.base, source.mem.index}};
      default:
        return std::nullopt;
    }
  }

  // From the range check that guards the jump, if there is one.
  [[nodiscard]] std::optional<std::size_t> entry_count() const {
    std::size_t at = jump_;
    while (at > pattern_start() && code_[at - 1].flow == Flow::Next) --at;
    if (at-- == pattern_start()) return std::nullopt;
    const ZydisMnemonic guard = detail(at).instruction.mnemonic;
    if (guard != ZYDIS_MNEMONIC_JNBE && guard != ZYDIS_MNEMONIC_JNB) return std::nullopt;
    while (at-- > pattern_start() && code_[at].flow == Flow::Next) {
      const Detail test = detail(at);
      const ZydisMnemonic mnemonic = test.instruction.mnemonic;
      if (mnemonic != ZYDIS_MNEMONIC_CMP && mnemonic != ZYDIS_MNEMONIC_SUB) continue;
      const ZydisDecodedOperand& limit = test.operands[1];
      if (limit.type != ZYDIS_OPERAND_TYPE_IMMEDIATE || limit.imm.value.u >= kMostEntries) break;
      return limit.imm.value.u + (guard == ZYDIS_MNEMONIC_JNBE ? 1 : 0);
    }
    return std::nullopt;
  }

  // A table of unknown length ends at the first entry that is not an instruction of the function.
  // One of known length may also name other code: a cold part that has lost its symbol.
  [[nodiscard]] std::vector<std::uint64_t> read(const Table& table, std::uint64_t address,
                                                std::optional<std::size_t> count) const {
    ByteReader in{memory_.from(address)};
    const std::size_t available = in.remaining() / (table.holds_offsets ? 4 : 8);
    std::vector<std::uint64_t> targets;
    for (std::size_t left = std::min(available, count.value_or(kMostEntries)); left > 0; --left) {
      const std::uint64_t target =
          table.holds_offsets ? address + in.fixed<std::int32_t>() : in.fixed<std::uint64_t>();
      const auto at = instruction_at(code_, target);
      if (at && code_[*at].address == target) {
        targets.push_back(target);
      } else if (!count) {
        break;
      } else if (at || memory_.code_from(target).empty()) {
        return {};
      }
    }
    std::sort(targets.begin(), targets.end());
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    return targets;
  }

  const Memory& memory_;
  std::span<const Instruction> code_;
  std::size_t jump_;
  ZydisDecoder decoder_{};
};

}  // namespace

std::vector<std::uint64_t> jump_targets(const Memory& memory, std::span<const Instruction> code,
                                        std::size_t jump) {
  return TableFinder{memory, code, jump}.targets();
}

}  // namespace culprit::hpcstruct::x86_64
