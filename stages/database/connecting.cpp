#include "stages/database/connecting.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

namespace headrace::database {
namespace {

constexpr std::chrono::seconds kGraceAfterStop{3};

}  // namespace

Address address_setting(Settings& settings) {
  const std::string url = settings.text(
      {.key = "url",
       .help =
           "`sqlite:PATH`, `postgresql://USER@HOST:PORT/DATABASE` or `odbc:CONNECTION STRING`."});
  std::string password = settings.text({.key = "password",
                                        .help = "Best given as `${env:get('NAME')}`.",
                                        .fallback = "",
                                        .kind = "secret"});
  if (url.empty() && !settings.sound()) return {};
  try {
    Address address = Address::parse(url, std::move(password));
    if (address.driver != Driver::Sqlite) return address;
    return Address::of_sqlite(settings.path_in("url", address.target));
  } catch (const std::invalid_argument& error) {
    settings.problem("url", error.what());
    return {};
  }
}

std::optional<TableName> table_setting(Settings& settings, Setting setting) {
  const std::string key = setting.key;
  const std::string text = settings.text(std::move(setting));
  if (!settings.given(key) || (text.empty() && !settings.sound())) return std::nullopt;
  try {
    return TableName::parse(text);
  } catch (const std::invalid_argument& error) {
    settings.problem(key, error.what());
    return std::nullopt;
  }
}

std::unique_ptr<Connection> connect_for_run(const Address& address, ConnectOptions::Intent intent,
                                            const Environment& environment) {
  using Clock = std::chrono::steady_clock;
  auto keep_waiting = [stop = environment.stop, name = address.name,
                       deadline = Clock::time_point::max()]() mutable {
    if (stop == nullptr || !stop->requested()) return;
    deadline = std::min(deadline, Clock::now() + kGraceAfterStop);
    if (Clock::now() > deadline) throw Interrupted("stopped while waiting for " + name);
  };
  return connect(address, {intent, std::move(keep_waiting)});
}

}  // namespace headrace::database
