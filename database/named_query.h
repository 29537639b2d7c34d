#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "database/dialect.h"

namespace headrace::database {

// SQL with `:name` parameters. Quotes, comments, `::` casts and `a[1:n]` slices hold none.
class NamedQuery {
 public:
  explicit NamedQuery(std::string_view sql = {});

  // One for each placeholder, so a name may repeat.
  const std::vector<std::string>& names() const { return names_; }
  std::string sql(const Dialect& dialect) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> pieces_;  // Before, between and after the names.
};

}  // namespace headrace::database
