// The executables and libraries that a measurement's stacks pass through.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace culprit::measurement {

// A binary as it was during the run.
struct Binary {
  std::string path;      // absolute, or a name in brackets if `image` is set: "[vdso]"
  std::string build_id;  // in hexadecimal; empty if it has none
  // Without a build id these two tell whether the file has changed. Otherwise both are 0.
  std::uint64_t size = 0;
  std::uint64_t modified_ns = 0;
  std::string image;  // the bytes of an ELF file that existed only in memory

  [[nodiscard]] auto key() const { return std::tie(path, build_id, size, modified_ns); }
  bool operator<(const Binary& other) const { return key() < other.key(); }
};

// For each binary, the addresses on the stacks, ascending and distinct. They are the binary's own
// (link-time) addresses. A caller's address lies inside its call instruction, at the last byte.
using AddressesByBinary = std::map<Binary, std::vector<std::uint64_t>>;

}  // namespace culprit::measurement
