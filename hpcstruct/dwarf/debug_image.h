// The debug sections of a binary, ready for libdw.
#pragma once

#include <string>

#include "hpcstruct/elf/elf_file.h"

namespace culprit::hpcstruct {

// Left alone, libdw decompresses every debug section, and again for each thread's handle. So if
// `elf` has compressed sections, this gives an ELF file with only those that structure needs,
// decompressed, which all handles can share. Empty if `elf` will do as it is. Throws FormatError.
std::string decompressed_debug_image(const ElfFile& elf, unsigned jobs);

}  // namespace culprit::hpcstruct
