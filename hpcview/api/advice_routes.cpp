#include "hpcview/api/advice_routes.h"

#include "hpcview/advice/data.h"

namespace culprit::api {

const advice::Advice& AdviceRoutes::worked_out() const {
  return advice_.get([&] { return advice::advise(database_); });
}

std::string AdviceRoutes::advice() const { return advice_json(worked_out()); }

std::string AdviceRoutes::code(const Field& request) const {
  const advice::Advice& all = worked_out();
  const std::uint32_t kernel = request["kernel"].whole();
  if (kernel >= all.kernels.size()) request["kernel"].refuse("the index of one of the kernels");
  return code_json(all, all.kernels[kernel]);
}

}  // namespace culprit::api
