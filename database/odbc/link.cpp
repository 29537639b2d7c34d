#include "database/odbc/link.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "runtime/log.h"

namespace headrace::database::odbc {
namespace {

constexpr SQLULEN kLoginSeconds = 10;
constexpr std::chrono::milliseconds kWatchInterval{100};

SQLHANDLE for_version_3(const Handle& environment) {
  SQLSetEnvAttr(environment.get(), SQL_ATTR_ODBC_VERSION, sql_number(SQL_OV_ODBC3), 0);
  return environment.get();
}

struct Diagnosis {
  std::string state = Error::kGeneral;
  std::string message = "the ODBC driver failed, and gave no reason";
};

// The first record that is not a warning, or else the first.
Diagnosis diagnose(const Handle& handle) {
  Diagnosis found;
  std::array<SQLCHAR, SQL_SQLSTATE_SIZE + 1> state{};
  std::array<SQLCHAR, 4096> message{};
  SQLINTEGER native = 0;
  SQLSMALLINT length = 0;
  for (SQLSMALLINT record = 1;
       SQL_SUCCEEDED(SQLGetDiagRec(handle.type(), handle.get(), record, state.data(), &native,
                                   message.data(), message.size(), &length));
       ++record) {
    const bool is_warning = state[0] == '0' && state[1] == '1';
    if (record == 1 || !is_warning)
      found = {reinterpret_cast<char*>(state.data()), reinterpret_cast<char*>(message.data())};
    if (!is_warning) break;
  }
  return found;
}

// PostgreSQL's driver gives a refused login the SQLSTATE of an unreachable server.
bool is_refused_login(std::string_view message) {
  const auto has = [&](std::string_view part) { return message.contains(part); };
  return has("authentication failed") || has("no password supplied") || has("does not exist") ||
         has("pg_hba.conf");
}

}  // namespace

Handle::Handle(SQLSMALLINT type, SQLHANDLE parent) : type_(type) {
  if (!SQL_SUCCEEDED(SQLAllocHandle(type, parent, &handle_)))
    throw std::runtime_error("the ODBC driver manager cannot make a handle");
}

Link::Link(std::string name, const std::string& connection_string, ConnectOptions options)
    : name_(std::move(name)),
      options_(std::move(options)),
      connection_(SQL_HANDLE_DBC, for_version_3(environment_)) {
  SQLSetConnectAttr(connection_.get(), SQL_ATTR_LOGIN_TIMEOUT, sql_number(kLoginSeconds), 0);
  check(SQLDriverConnect(connection_.get(), nullptr, sql_text(connection_string), SQL_NTS, nullptr,
                         0, nullptr, SQL_DRIVER_NOPROMPT),
        connection_);
  connected_ = true;
  watcher_ = std::jthread([this](const std::stop_token& stop) { keep_watch(stop); });
}

Link::~Link() {
  SQLEndTran(SQL_HANDLE_DBC, connection_.get(), SQL_ROLLBACK);
  SQLDisconnect(connection_.get());
}

std::string Link::text_info(SQLUSMALLINT what) const {
  std::array<char, 256> text{};
  check(SQLGetInfo(connection_.get(), what, text.data(), text.size(), nullptr), connection_);
  return text.data();
}

SQLUSMALLINT Link::number_info(SQLUSMALLINT what) const {
  SQLUSMALLINT number = 0;
  check(SQLGetInfo(connection_.get(), what, &number, sizeof number, nullptr), connection_);
  return number;
}

bool Link::check(SQLRETURN code, const Handle& handle) const {
  if (SQL_SUCCEEDED(code) || code == SQL_NO_DATA) return code != SQL_NO_DATA;
  const auto [state, text] = diagnose(handle);
  // PostgreSQL's details quote whole rows with their values cut short, which masking would not
  // find.
  const std::string message =
      on_one_line(text.substr(0, std::min(text.find("\nDETAIL: Failing row"), text.find(";\n"))));
  if (!connected_ && is_refused_login(message)) throw Error(message);
  SQLUINTEGER dead = SQL_CD_FALSE;
  if (connected_) SQLGetConnectAttr(connection_.get(), SQL_ATTR_CONNECTION_DEAD, &dead, 0, nullptr);
  if (dead == SQL_CD_TRUE) throw_outage(message, name_);
  throw_for_state(state, message, name_);
}

bool Link::watch(const Handle& statement, absl::FunctionRef<SQLRETURN()> call) {
  std::unique_lock lock(mutex_);
  running_ = statement.get();
  lock.unlock();
  const SQLRETURN code = call();
  lock.lock();
  running_ = SQL_NULL_HANDLE;
  if (given_up_) std::rethrow_exception(given_up_);
  return check(code, statement);
}

void Link::cancel_by(std::function<void()> cancel) {
  const std::lock_guard lock(mutex_);
  other_cancel_ = std::move(cancel);
}

void Link::cancel() {
  SQLCancel(running_);
  try {
    other_cancel_();
  } catch (const std::exception& error) {
    log(Level::Debug, name_, error.what());
  }
}

void Link::keep_watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!never_.wait_for(lock, stop, kWatchInterval, [&] { return stop.stop_requested(); })) {
    if (running_ == SQL_NULL_HANDLE) continue;
    try {
      options_.keep_waiting();
    } catch (...) {
      given_up_ = std::current_exception();
      cancel();
    }
  }
}

}  // namespace headrace::database::odbc
