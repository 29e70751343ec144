// The routes `advice` and `advice_code`; see hpcview/web/src/api/advice.ts.
#pragma once

#include <string>

#include "hpcview/advice/advice.h"
#include "hpcview/api/request.h"
#include "hpcview/query/lazy.h"

namespace culprit::api {

// Any number of threads may ask at a time. The first question works the advice out.
class AdviceRoutes {
 public:
  // `database` must outlive the object.
  explicit AdviceRoutes(const database::Database& database) : database_{database} {}

  // As JSON text: a large kernel's code would take long to build as values.
  [[nodiscard]] std::string advice() const;
  [[nodiscard]] std::string code(const Field& request) const;

 private:
  [[nodiscard]] const advice::Advice& worked_out() const;

  const database::Database& database_;
  query::Lazy<advice::Advice> advice_;
};

}  // namespace culprit::api
