#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>
#include <string_view>

#include "database/connection.h"

namespace headrace::database::postgres {

struct ClearResult {
  void operator()(PGresult* result) const { PQclear(result); }
};
using Result = std::unique_ptr<PGresult, ClearResult>;

bool is_failure(const Result& result);

// A libpq connection that never blocks without asking whether to keep waiting.
class Link {
 public:
  Link(const Address& address, ConnectOptions options);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  PGconn* get() const { return handle_.get(); }

  // Takes what a `PQsend...` or `PQput...` call returned.
  void check_sent(int code) const;
  void flush();
  // Null at the end of a command's results.
  Result next_result();
  // Reads to that end, and returns the first failure if there was one.
  Result finish_command();
  // `insertion` lets the message name the column of a parameter.
  [[noreturn]] void fail(const Result& result, const Insertion* insertion = nullptr) const;

 private:
  void finish_connecting();
  [[noreturn]] void fail_to_connect() const;
  [[noreturn]] void lose() const;
  bool is_ready_for(short events);
  void wait_for(short events);

  std::string name_;
  ConnectOptions options_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, PQfinish};
};

}  // namespace headrace::database::postgres
