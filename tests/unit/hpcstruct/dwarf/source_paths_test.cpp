#include "hpcstruct/dwarf/source_paths.h"

#include <catch2/catch.hpp>

#include "tests/unit/scratch_folder.h"

namespace culprit::hpcstruct {

TEST_CASE("a source path is joined to the compiler's folder once") {
  CHECK(source_path("/build", "../src/./a.c") == "/src/a.c");
  CHECK(source_path("/build", "/usr/include/a.h") == "/usr/include/a.h");
  CHECK(source_path("./malloc", "./malloc/malloc.c") == "malloc/malloc.c");
  CHECK(source_path("./malloc", "../sysdeps/a.h") == "sysdeps/a.h");
  CHECK(source_path("", "a.c") == "a.c");
}

TEST_CASE("a source path that climbs out of a symbolic link still leads to the file") {
  const ScratchFolder scratch;
  const std::filesystem::path root = canonical(scratch.path());
  create_directories(root / "usr/lib");
  create_directory_symlink("usr/lib", root / "lib");
  replace_file(root / "usr/a.h", "");
  CHECK(source_path(root.native(), "lib/../a.h") == root / "usr/a.h");
}

}  // namespace culprit::hpcstruct
