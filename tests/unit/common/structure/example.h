#pragma once

#include "common/structure/structure.h"

namespace culprit::structure {

// `solve`, with a cold part below its entry, holds a loop that holds an inlined call. `report` lies
// between the two parts. In canonical form.
inline Structure example() {
  const Scope inlined{.kind = ScopeKind::Inlined,
                      .name = "dot",
                      .source = {3, 4},
                      .call_site = {2, 12},
                      .entry = 0x118,
                      .ranges = {{0x118, 0x120}},
                      .lines = {{{0x118, 0x120}, {3, 5}}}};
  const Scope loop{.kind = ScopeKind::Loop,
                   .source = {2, 11},
                   .entry = 0x110,
                   .ranges = {{0x110, 0x130}},
                   .lines = {{{0x110, 0x118}, {2, 11}}, {{0x120, 0x130}, {2, 13}}},
                   .children = {inlined}};
  const Scope solve{.name = "solve",
                    .source = {2, 10},
                    .entry = 0x100,
                    .ranges = {{0x20, 0x30}, {0x100, 0x140}},
                    .lines = {{{0x20, 0x30}, {2, 15}}},
                    .children = {loop}};
  const Scope report{.name = "report", .source = {1, 3}, .entry = 0x80, .ranges = {{0x80, 0x90}}};
  return {.files = {"", "/src/report.c", "/src/solve.c", "/src/dot.h"},
          .functions = {report, solve}};
}

}  // namespace culprit::structure
