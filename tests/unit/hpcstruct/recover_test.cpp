#include "hpcstruct/recover.h"

#include <catch2/catch.hpp>

#include "hpcstruct/analysis.h"
#include "tests/unit/scratch_folder.h"

namespace culprit::hpcstruct {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using Names = std::vector<std::string>;

// A private copy of the sample library, as a run saw it.
struct Measured {
  Measured() {
    fs::copy_file(CULPRIT_SAMPLE_LIBRARY, path);
    const BinaryFile file = open_binary(path);
    binary = file.identity;
    whole = analyse(file, std::nullopt, 1).structure;
  }

  // With one address that lies in no function.
  [[nodiscard]] measurement::AddressesByBinary wanting(const Names& names) const {
    std::vector<std::uint64_t> addresses{1};
    for (const structure::Scope& function : whole.functions) {
      if (std::count(names.begin(), names.end(), function.name) == 0) continue;
      addresses.push_back(function.entry + 1);
    }
    return {{binary, addresses}};
  }

  [[nodiscard]] Recovered recovered(const Names& names, const RecoveryOptions& options = {}) const {
    return recover(wanting(names), options).at(0);
  }

  void rebuild() const {
    std::string bytes = read_file(path);
    const std::string_view note = parse_elf(bytes).section(".note.gnu.build-id")->bytes;
    bytes[&note.back() - bytes.data()] ^= 1;
    replace_file(path, bytes);
  }

  ScratchFolder folder;
  fs::path path = folder.path() / "libshapes.so";
  RecoveryOptions cached{.cache = folder.path() / "cache"};
  RecoveryOptions stored{.measurements = {folder.path()}};
  measurement::Binary binary;
  structure::Structure whole;
};

Names names_in(const Recovered& recovered) {
  Names names;
  for (const auto& function : recovered.structure.functions) names.push_back(function.name);
  std::sort(names.begin(), names.end());
  return names;
}

void damage_files_in(const fs::path& folder) {
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.is_regular_file()) resize_file(entry, entry.file_size() / 2);
  }
}

}  // namespace

TEST_CASE_METHOD(Measured, "only the functions with wanted addresses are recovered") {
  const Recovered result = recovered({"dispatch", "scale"});
  CHECK(names_in(result) == Names{"dispatch", "scale"});
  CHECK(result.warnings.empty());
}

TEST_CASE_METHOD(Measured, "a binary that existed only in memory is recovered from its image") {
  const Recovered from_file = recovered({"scale"});
  binary = {.path = "[vdso]", .image = read_file(path)};
  CHECK(recovered({"scale"}).structure == from_file.structure);
}

TEST_CASE_METHOD(Measured, "the result does not depend on what the cache holds") {
  for (const Names& names : {Names{"scale"}, Names{"dispatch", "scale"}, Names{"dispatch"}}) {
    CHECK(recovered(names, cached).structure == recovered(names).structure);
  }
  damage_files_in(folder.path() / "cache");
  CHECK(recovered({"scale"}, cached).structure == recovered({"scale"}).structure);
}

TEST_CASE_METHOD(Measured, "a cache that cannot be written is no error") {
  const Recovered result = recovered({"scale"}, {.cache = path / "below-a-file"});
  CHECK(names_in(result) == Names{"scale"});
  CHECK(result.warnings.empty());
}

TEST_CASE_METHOD(Measured, "a binary that is not the one that ran gives a warning and nothing") {
  std::string cause;
  SECTION("rebuilt") {
    rebuild();
    cause = "has changed since the run";
  }
  SECTION("gone") {
    remove(path);
    cause = "has gone since the run";
  }
  SECTION("overwritten") {
    replace_file(path, "#!/bin/sh");
    cause = "not an ELF file";
  }
  const Recovered result = recovered({"scale"}, cached);
  CHECK(result.structure.functions.empty());
  REQUIRE(result.warnings.size() == 1);
  CHECK_THAT(result.warnings[0], Contains(path) && Contains(cause));
}

TEST_CASE_METHOD(Measured, "without a build id, a new modification time means a new binary") {
  std::string bytes = read_file(path);
  bytes[parse_elf(bytes).section(".note.gnu.build-id")->header.sh_offset + 8] = 0;  // its type
  replace_file(path, bytes);
  binary = open_binary(path).identity;
  REQUIRE(binary.build_id.empty());
  CHECK(names_in(recovered({"scale"})) == Names{"scale"});
  last_write_time(path, last_write_time(path) + std::chrono::seconds{1});
  CHECK_THAT(recovered({"scale"}).warnings.at(0), Contains("modification time"));
}

TEST_CASE_METHOD(Measured, "the cache serves what it has of a binary that has gone") {
  const Recovered before = recovered({"scale"}, cached);
  remove(path);
  const Recovered after = recovered({"dispatch", "scale"}, cached);
  CHECK(after.structure == before.structure);
  CHECK_THAT(after.warnings.at(0), Contains("has gone") && Contains("some of its code"));
}

TEST_CASE_METHOD(Measured, "stored structure outlives the binary, and a second storing") {
  const Recovered before = recover_and_store(wanting({"scale"}), folder.path(), {}).at(0);
  rebuild();
  CHECK(recover_and_store(wanting({"scale"}), folder.path(), {}).at(0).warnings.size() == 1);
  const Recovered after = recovered({"scale"}, stored);
  CHECK(names_in(after) == Names{"scale"});
  CHECK(after.structure == before.structure);
  CHECK(after.warnings.empty());
}

TEST_CASE_METHOD(Measured, "stored structure that is incomplete or damaged is made up for") {
  recover_and_store(wanting({"scale"}), folder.path(), {});
  CHECK(names_in(recovered({"dispatch", "scale"}, stored)) == Names{"dispatch", "scale"});
  damage_files_in(folder.path() / "structs");
  const Recovered result = recovered({"scale"}, stored);
  CHECK(names_in(result) == Names{"scale"});
  CHECK_THAT(result.warnings.at(0), Contains(".hpcstruct") && Contains("damaged"));
}

}  // namespace culprit::hpcstruct
