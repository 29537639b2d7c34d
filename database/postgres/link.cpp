#include "database/postgres/link.h"

#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <chrono>
#include <utility>

#include "record/scalar.h"

namespace headrace::database::postgres {
namespace {

constexpr int kPollMilliseconds = 100;
constexpr std::size_t kStateLength = 5;
constexpr auto kNowhere = std::string_view::npos;

std::string_view field_of(const Result& result, int field) {
  const char* text = PQresultErrorField(result.get(), field);
  return text != nullptr ? text : "";
}

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == kNowhere) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

// libpq leaves this limit to whoever connects without blocking.
std::chrono::seconds connect_timeout(PGconn* handle) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfo(handle),
                                                                             PQconninfoFree);
  for (const auto* option = options.get(); option != nullptr && option->keyword != nullptr;
       ++option) {
    if (option->keyword != std::string_view("connect_timeout") || option->val == nullptr) continue;
    if (const auto seconds = parse_integer(option->val); seconds > 0)
      return std::chrono::seconds(*seconds);
  }
  return std::chrono::seconds(10);
}

}  // namespace

bool is_failure(const Result& result) {
  return result && PQresultStatus(result.get()) == PGRES_FATAL_ERROR;
}

Link::Link(const Address& address, ConnectOptions options)
    : name_(address.name), options_(std::move(options)) {
  // The URL overrides what comes before it, and an empty value counts as none.
  constexpr std::array<const char*, 8> kKeys{"fallback_application_name",
                                             "keepalives_idle",
                                             "keepalives_interval",
                                             "keepalives_count",
                                             "dbname",
                                             "password",
                                             "client_encoding"};
  const std::array<const char*, 8> values{
      "headrace", "30", "10", "3", address.target.c_str(), address.password.c_str(), "UTF8"};
  handle_.reset(PQconnectStartParams(kKeys.data(), values.data(), 1));
  if (!handle_) throw std::bad_alloc();
  PQsetNoticeProcessor(get(), [](void*, const char*) {}, nullptr);
  // Only so does a refused login tell its SQLSTATE.
  PQsetErrorVerbosity(get(), PQERRORS_VERBOSE);
  finish_connecting();
  PQsetErrorVerbosity(get(), PQERRORS_TERSE);
  if (PQsetnonblocking(get(), 1) != 0) lose();
}

void Link::finish_connecting() {
  const auto deadline = std::chrono::steady_clock::now() + connect_timeout(get());
  for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK;) {
    if (state == PGRES_POLLING_FAILED || PQstatus(get()) == CONNECTION_BAD) fail_to_connect();
    if (std::chrono::steady_clock::now() > deadline)
      throw_outage("the server does not answer", name_);
    if (is_ready_for(state == PGRES_POLLING_READING ? POLLIN : POLLOUT))
      state = PQconnectPoll(get());
  }
}

void Link::fail_to_connect() const {
  const std::string_view message = PQerrorMessage(get());
  // From the server it reads "FATAL:  28P01: password authentication failed".
  const std::string_view answer = between(message, ":  ", "\n");
  if (answer.find(": ") == kStateLength) {
    throw_for_state(answer.substr(0, kStateLength), std::string(answer.substr(kStateLength + 2)),
                    name_);
  }
  if (PQconnectionNeedsPassword(get()) != 0) throw Error("the server asks for a password");
  if (message.find("certificate") != kNowhere || message.starts_with("invalid "))
    throw Error(on_one_line(message));
  lose();
}

void Link::lose() const {
  const std::string_view message = PQerrorMessage(get());
  throw_outage(on_one_line(message.substr(0, message.find('\n'))), name_);
}

bool Link::is_ready_for(short events) {
  options_.keep_waiting();
  pollfd socket{PQsocket(get()), events, 0};
  if (socket.fd < 0) lose();
  return ::poll(&socket, 1, kPollMilliseconds) > 0;
}

void Link::wait_for(short events) {
  if (is_ready_for(events) && PQconsumeInput(get()) == 0) lose();
}

void Link::check_sent(int code) const {
  if (code == 1) return;
  if (PQstatus(get()) == CONNECTION_BAD) lose();
  throw std::runtime_error(on_one_line(PQerrorMessage(get())));
}

void Link::flush() {
  while (const int left = PQflush(get())) {
    if (left < 0) lose();
    wait_for(POLLIN | POLLOUT);
  }
}

Result Link::next_result() {
  if (PQisBusy(get()) != 0) flush();
  while (PQisBusy(get()) != 0) wait_for(POLLIN);
  return Result(PQgetResult(get()));
}

Result Link::finish_command() {
  Result failure;
  while (Result result = next_result()) {
    if (!failure && is_failure(result)) failure = std::move(result);
  }
  return failure;
}

void Link::fail(const Result& result, const Insertion* insertion) const {
  const std::string_view state = field_of(result, PG_DIAG_SQLSTATE);
  if (state.empty() || PQstatus(get()) == CONNECTION_BAD) lose();
  std::string message(field_of(result, PG_DIAG_MESSAGE_PRIMARY));
  // Other details quote whole rows with their values cut short, which masking would not find.
  const std::string_view detail = field_of(result, PG_DIAG_MESSAGE_DETAIL);
  if ((state == "23503" || state == "23505") && !detail.empty())
    message += fmt::format(": {}", detail);
  const std::string_view context = field_of(result, PG_DIAG_CONTEXT);
  const std::int64_t place = parse_integer(between(context, "parameter $", " ")).value_or(0);
  if (insertion != nullptr && place > 0 && place <= std::ssize(insertion->columns))
    message += fmt::format(", in the column '{}'", insertion->columns[place - 1]);
  throw_for_state(state, message, name_);
}

}  // namespace headrace::database::postgres
