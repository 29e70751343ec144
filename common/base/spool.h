// Bytes that are put aside for a later pass: in memory up to a budget, and beyond that in room that
// is lent to it or in a file without a name. Any number of threads may add and read at once.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "common/base/open_file.h"

namespace culprit {

class Spool {
 public:
  enum class Place : std::uint8_t { Memory, Lent, OwnFile };

  struct Piece {
    std::uint64_t position = 0;  // in the file, or the number of a piece in memory
    std::uint64_t size = 0;
    Place place = Place::Memory;
  };

  // Part of the lender's file. Nothing else is written there until the pieces in it were read.
  struct Room {
    std::uint64_t position = 0;
    std::uint64_t bytes = 0;
  };

  // The file lies in `folder`, and is created only if it is needed.
  Spool(std::string folder, std::uint64_t memory_bytes, const OpenFile* lender = nullptr)
      : folder_{std::move(folder)}, lender_{lender}, spare_bytes_{memory_bytes} {}

  // Takes what it uses off the front of `lent`.
  Piece add(std::string_view bytes, Room* lent = nullptr);

  // Reads into `room`, of the piece's size.
  void copy(const Piece& piece, char* room) const;

  // Valid until `buffer` changes. That only grows, so that it is not cleared again and again.
  [[nodiscard]] std::string_view read(const Piece& piece, std::string& buffer) const;

 private:
  [[nodiscard]] std::string_view in_memory(const Piece& piece) const;
  [[nodiscard]] const OpenFile& file_of(const Piece& piece) const;

  std::string folder_;
  const OpenFile* lender_;
  mutable std::mutex lock_;
  std::uint64_t spare_bytes_;
  std::deque<std::string> memory_;
  std::unique_ptr<OpenFile> file_;
  Room own_{0, UINT64_MAX};  // the rest of that
};

}  // namespace culprit
