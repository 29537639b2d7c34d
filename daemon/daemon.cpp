#include "daemon/daemon.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "daemon/api/server.h"
#include "daemon/protocol/state_files.h"
#include "daemon/supervisor/supervisor.h"

namespace headrace::daemon {

void run_daemon(const DaemonOptions& options, const StopSignal& stop) {
  const auto address = http::Address::parse(options.listen);
  if (options.certificate.empty() != options.key.empty())
    throw std::invalid_argument("--tls-cert and --tls-key go together");
  if (options.certificate.empty() && !address.is_loopback()) {
    throw std::invalid_argument(
        fmt::format("{} is not a loopback address, so it needs --tls-cert and --tls-key: the API's "
                    "token can run code",
                    address.host));
  }
  if (!is_directory(options.pipelines))
    throw std::invalid_argument("there is no folder " + options.pipelines.native());
  const Site site(options.pipelines, options.state, options.environment);

  FileSystem& files = FileSystem::real();
  files.ensure_folder(site.state(), Access::OwnerOnly);
  const Descriptor lock = Descriptor::open(site.state() / kLockFile, O_RDWR | O_CREAT, 0600);
  // Not `flock`: a client can test for this kind of lock without taking it.
  if (struct flock whole{.l_type = F_WRLCK}; ::fcntl(lock.get(), F_OFD_SETLK, &whole) != 0) {
    throw std::runtime_error("another daemon is using " + site.state().native());
  }
  files.remove(site.state() / kUrlFile);
  const Tokens tokens(site.state());
  // Before any pipeline resumes, so that a daemon that cannot listen has done nothing.
  Server server(address, options.certificate, options.key);

  Supervisor supervisor(site);
  PreviewSessions previews(site, options.preview);
  Services services{site, supervisor, previews};
  server.start(services, tokens);
  const auto announce = [&](Level level) {
    try {
      files.replace_file(site.state() / kUrlFile, server.url(), Access::OwnerOnly);
      return true;
    } catch (const std::system_error& error) {
      log(level, "daemon", error.what());
      return false;
    }
  };
  bool is_announced = announce(Level::Warning);
  log(Level::Info, "daemon",
      fmt::format("serving {} at {}", site.pipelines().native(), server.url()));

  // A full disk does not stop the daemon, and clients must find it once there is room.
  while (!stop.wait(std::chrono::seconds(is_announced ? 3600 : 1)))
    is_announced = is_announced || announce(Level::Debug);
  log(Level::Info, "daemon", "stopping");
  supervisor.begin_shutdown();
  previews.remove_all();
  server.stop();
  files.remove(site.state() / kUrlFile);
}

}  // namespace headrace::daemon
