#include "hpcstruct/elf/stubs.h"

namespace culprit::hpcstruct {
namespace {

// Only .plt.got may have short stubs. Not all linkers state the size of the others.
std::size_t stub_bytes(const Section& section) {
  return section.name == ".plt.got" && section.header.sh_entsize != 16 ? 8 : 16;
}

std::uint64_t slot_of(std::string_view code, std::uint64_t address, const Processor& processor) {
  for (std::size_t offset = 0; offset < code.size();) {
    const Instruction instruction = processor.decode(code.substr(offset), address + offset);
    if (instruction.flow == Flow::JumpThroughSlot) return instruction.target;
    offset += instruction.length;
  }
  return 0;
}

}  // namespace

std::vector<Stub> find_stubs(const ElfFile& elf, const Processor& processor) {
  std::vector<Stub> stubs;
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    const Section* section = elf.section(name);
    if (section == nullptr) continue;
    const std::size_t size = stub_bytes(*section);
    for (std::size_t offset = 0; offset < section->bytes.size(); offset += size) {
      const std::string_view code = section->bytes.substr(offset, size);
      const std::uint64_t address = section->header.sh_addr + offset;
      stubs.push_back({{address, address + code.size()}, slot_of(code, address, processor)});
    }
  }
  return stubs;
}

}  // namespace culprit::hpcstruct
