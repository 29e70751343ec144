#include "hpcrun/core/modules/memory_map.h"

#include <sys/auxv.h>

#include <catch2/catch.hpp>
#include <filesystem>

using namespace culprit::core;

TEST_CASE("a line of the memory map is taken apart") {
  const auto library = parse_mapping("7f00-7f80 r-xp 00026000 fe:00 1234     /a b/c.so (deleted)");
  REQUIRE(library);
  CHECK(library->extent == Extent{0x7f00, 0x7f80});
  CHECK(library->executable);
  CHECK(library->file_offset == 0x26000);
  CHECK(library->inode == 1234);
  CHECK(library->path == "/a b/c.so");
  CHECK(parse_mapping("1000-2000 rw-p 00000000 00:00 0 ")->path.empty());
  CHECK(!parse_mapping("1000-2000 rw-p"));
}

TEST_CASE("the program and the start of its file are found") {
  PathText path;
  const auto found = find_mapping(getauxval(AT_ENTRY), path);
  REQUIRE(found);
  CHECK(found->mapping.path == std::filesystem::read_symlink("/proc/self/exe").string());
  CHECK(std::string_view{reinterpret_cast<const char*>(found->file_start), 4} == "\177ELF");
  CHECK(!find_mapping(1, path));
}
