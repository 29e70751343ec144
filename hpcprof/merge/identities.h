// Who each profile is: NODE, RANK if it has one, and THREAD.
//
// A rank may have several processes: a wrapper script, children, successive images. Other readers
// know no kind of identifier for those, so their threads are numbered on, one process after
// another.
#pragma once

#include <span>

#include "common/database/metadata.h"
#include "hpcprof/ingest/process.h"

namespace culprit::hpcprof {

class Identities {
 public:
  // `processes` are in profile order, and must outlive this.
  explicit Identities(std::span<const Process> processes);

  // As HPCToolkit numbers them.
  static std::vector<std::string> kinds();

  [[nodiscard]] const std::vector<std::string>& hosts() const { return hosts_; }
  [[nodiscard]] std::vector<database::Identifier> of(std::size_t process, std::size_t thread) const;

 private:
  std::span<const Process> processes_;
  std::vector<std::string> hosts_;
  std::vector<std::size_t> first_thread_;
};

}  // namespace culprit::hpcprof
