#pragma once

#include <absl/functional/function_ref.h>
#include <sql.h>
#include <sqlext.h>

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "database/connection.h"

namespace headrace::database::odbc {

// ODBC takes its input through pointers that are not const.
inline SQLCHAR* sql_text(const std::string& text) {
  return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}
inline SQLPOINTER sql_number(SQLULEN number) { return reinterpret_cast<SQLPOINTER>(number); }

class Handle {
 public:
  Handle(SQLSMALLINT type, SQLHANDLE parent);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { SQLFreeHandle(type_, handle_); }

  SQLHANDLE get() const { return handle_; }
  SQLSMALLINT type() const { return type_; }

 private:
  SQLSMALLINT type_;
  SQLHANDLE handle_ = SQL_NULL_HANDLE;
};

// An ODBC connection. Its calls block, so a thread watches them, and cancels one that must end.
class Link {
 public:
  Link(std::string name, const std::string& connection_string, ConnectOptions options);
  ~Link();

  const Handle& handle() const { return connection_; }
  std::string text_info(SQLUSMALLINT what) const;
  SQLUSMALLINT number_info(SQLUSMALLINT what) const;

  // False for `SQL_NO_DATA`.
  bool check(SQLRETURN code, const Handle& handle) const;
  // For a call that may wait for the server.
  bool watch(const Handle& statement, absl::FunctionRef<SQLRETURN()> call);
  // For a driver whose `SQLCancel` is not enough.
  void cancel_by(std::function<void()> cancel);

  // The driver would misread a date that is not in ODBC's own spelling.
  bool binds_times_as_text = false;

 private:
  void keep_watch(const std::stop_token& stop);
  void cancel();

  std::string name_;
  ConnectOptions options_;
  Handle environment_{SQL_HANDLE_ENV, SQL_NULL_HANDLE};
  Handle connection_;
  bool connected_ = false;

  std::mutex mutex_;
  std::condition_variable_any never_;
  SQLHANDLE running_ = SQL_NULL_HANDLE;
  std::function<void()> other_cancel_ = [] {};
  std::exception_ptr given_up_;
  std::jthread watcher_;
};

}  // namespace headrace::database::odbc
