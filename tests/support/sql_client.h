#pragma once

#include <memory>
#include <string>
#include <vector>

namespace headrace::test {

// A connection through SQLite's or PostgreSQL's own library alone.
class SqlClient {
 public:
  // For `sqlite:PATH` or `postgresql://...`.
  static std::unique_ptr<SqlClient> connect(const std::string& url);
  virtual ~SqlClient() = default;

  // The rows, each as its values' text with `|` between them, and NULL for a null. Throws.
  virtual std::vector<std::string> run(const std::string& statements) = 0;
};

}  // namespace headrace::test
