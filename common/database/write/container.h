// The frame that all four .db files share: header, section table and footer.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "common/base/files.h"
#include "common/database/layout.h"

namespace culprit::database {

template <typename T>
std::string_view bytes_of(const T& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

template <typename T>
std::string_view bytes_of_all(const std::vector<T>& records) {
  return {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(T)};
}

// The header, with a section table of zeros.
inline std::string blank_header(const layout::FileKind& kind) {
  std::string header = std::string{layout::kMagic} + std::string{kind.tag};
  header += {layout::kMajorVersion, layout::kMinorVersion};
  return header.append(kind.sections * sizeof(layout::Section), '\0');
}

constexpr std::size_t position_of_section(std::size_t section) {
  return layout::kSectionTableAt + section * sizeof(layout::Section);
}

// A .db file that is written front to back, with its sections wherever they fall.
class ContainerFile : public OutputFile {
 public:
  ContainerFile(const std::filesystem::path& folder, const layout::FileKind& kind)
      : OutputFile{folder / kind.name}, footer_{kind.footer} {
    append(blank_header(kind));
  }

  // Returns the position of the section.
  std::uint64_t begin_section() {
    align(8);
    return section_start_ = size();
  }

  void end_section(std::size_t section) {
    patch(position_of_section(section),
          bytes_of(layout::Section{size() - section_start_, section_start_}));
  }

  // A section that is a header followed by the array that it describes.
  template <typename Header, typename Record>
  void add_array_section(std::size_t section, Header header, const std::vector<Record>& records) {
    header.array = begin_section() + (sizeof header + 7) / 8 * 8;
    header.count = static_cast<std::uint32_t>(records.size());
    header.stride = sizeof(Record);
    append(bytes_of(header));
    align(8);
    append(bytes_of_all(records));
    end_section(section);
  }

  void finish() {
    align(8);
    append(footer_);
    close();
  }

 private:
  std::string_view footer_;
  std::uint64_t section_start_ = 0;
};

}  // namespace culprit::database
