// Structure files. The checksum is put right first, or no mutation would reach the parser.
#include <stdexcept>

#include "common/base/bytes.h"
#include "common/record/checksum.h"
#include "common/structure/combine.h"
#include "common/structure/locator.h"
#include "common/structure/structure_file.h"
#include "tests/fuzz/target.h"
#include "tests/unit/common/structure/example.h"

namespace culprit::fuzz {

using structure::kStructureHeaderBytes;

std::vector<std::string> seeds() {
  return {structure::encode({.binary = {.path = "/bin/app", .build_id = "00ff"},
                             .recipe = "any",
                             .unclaimed = {7, 900},
                             .structure = structure::example()})};
}

void parse(std::string_view input) {
  ByteWriter mended;
  mended.append(input);
  if (input.size() >= kStructureHeaderBytes) {
    mended.patch(kStructureHeaderBytes - 4, record::checksum(input.substr(kStructureHeaderBytes)));
  }
  const structure::StructureFile file = structure::decode(mended.bytes());
  if (structure::decode(structure::encode(file)).structure != file.structure) {
    throw std::logic_error("writing and reading again changed the structure");
  }
  const structure::Structure combined = structure::combine({file.structure});
  const structure::Locator locator{combined};
  for (const structure::Scope& function : combined.functions) {
    if (locator.locate(function.ranges.back().past_last - 1).scopes.at(0) != &function) {
      throw std::logic_error("a function is not found at its own address");
    }
  }
}

}  // namespace culprit::fuzz
