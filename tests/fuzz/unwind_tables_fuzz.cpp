// The agent's reading of .eh_frame_hdr, .eh_frame and DWARF expressions, and of the memory map.
#include "hpcrun/core/modules/memory_map.h"
#include "hpcrun/core/unwind/expression.h"
#include "hpcrun/core/unwind/frame_rules.h"
#include "tests/fuzz/target.h"
#include "tests/unit/hpcrun/core/unwind/example_tables.h"

namespace culprit::fuzz {

std::vector<std::string> seeds() {
  using example::bytes;
  const std::string expression = bytes({DW_OP_breg7, 8, DW_OP_dup, DW_OP_lit3, DW_OP_div, DW_OP_bra,
                                        1, 0, DW_OP_neg, DW_OP_const1s, 0xf0, DW_OP_and});
  const std::string instructions =
      bytes({DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16, DW_CFA_offset | 6, 2,
             DW_CFA_remember_state, DW_CFA_register, 16, 5, DW_CFA_restore_state,
             DW_CFA_def_cfa_expression, static_cast<int>(expression.size())});
  return {example::unwind_tables(instructions + expression), expression,
          "7f00-7f80 r-xp 00026000 fe:00 1234  /lib/libc.so.6 (deleted)"};
}

void parse(std::string_view input) {
  using namespace core;
  parse_mapping(input);
  const Image image = example::image_of(input);
  const Registers registers{FrameRegisters{1, 2, 3}};
  CheckedMemory memory{{}, 0};
  FrameRules rules;
  const bool found = find_frame_rules(image, image.eh_frame_hdr + example::kFunctionAt + 9, rules);
  const bool is_expression = found && rules.cfa.kind == Rule::kIsExpression;
  evaluate(is_expression ? rules.cfa.expression() : example::extent_of(input), 4, registers,
           memory);
}

}  // namespace culprit::fuzz
