#include "common/base/spool.h"

#include "common/base/error.h"

namespace culprit {

Spool::Piece Spool::add(std::string_view bytes, Room* lent) {
  std::unique_lock hold{lock_};
  if (bytes.size() <= spare_bytes_) {
    spare_bytes_ -= bytes.size();
    const Piece piece{memory_.size(), bytes.size()};
    std::string& kept = memory_.emplace_back();
    hold.unlock();
    kept = bytes;
    return piece;
  }
  const bool fits = lent != nullptr && bytes.size() <= lent->bytes;
  if (!fits && !file_) file_ = std::make_unique<OpenFile>(folder_, OpenFile::kScratch);
  Room& room = fits ? *lent : own_;
  const Piece piece{room.position, bytes.size(), fits ? Place::Lent : Place::OwnFile};
  room.position += bytes.size();
  room.bytes -= bytes.size();
  hold.unlock();
  file_of(piece).write_at(piece.position, bytes);
  return piece;
}

std::string_view Spool::in_memory(const Piece& piece) const {
  const std::lock_guard hold{lock_};
  return memory_[piece.position];
}

const OpenFile& Spool::file_of(const Piece& piece) const {
  const std::lock_guard hold{lock_};
  return piece.place == Place::Lent ? *lender_ : *file_;
}

void Spool::copy(const Piece& piece, char* room) const {
  if (piece.place == Place::Memory) {
    in_memory(piece).copy(room, piece.size);
  } else if (file_of(piece).read_at(piece.position, {room, piece.size}) != piece.size) {
    throw InputError("a temporary file in " + folder_ + " has lost its end; is the disk full?");
  }
}

std::string_view Spool::read(const Piece& piece, std::string& buffer) const {
  if (piece.place == Place::Memory) return in_memory(piece);
  if (buffer.size() < piece.size) buffer.resize(piece.size);
  copy(piece, buffer.data());
  return {buffer.data(), piece.size};
}

}  // namespace culprit
