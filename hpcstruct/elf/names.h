// From the linker's names to the programmer's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hpcstruct/elf/symbols.h"

namespace culprit::hpcstruct {

// Of two names for one address, whether `a` is the one that users expect: `malloc` rather than
// `__libc_malloc`, `MPI_Send` rather than `PMPI_Send`.
bool is_better_alias(const Symbol& a, const Symbol& b);

// Demangled, and without the suffixes that mark a compiler's specialised copy.
std::string readable_name(std::string_view symbol);

// "solve" for "solve.cold" and "solve.cold.2"; none if the symbol is not a cold part.
std::optional<std::string_view> owner_of_cold_part(std::string_view symbol);

}  // namespace culprit::hpcstruct
