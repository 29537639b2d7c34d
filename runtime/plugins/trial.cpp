#include "runtime/plugins/trial.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "runtime/files/descriptor.h"
#include "runtime/json.h"
#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

constexpr unsigned kPatienceSeconds = 5;

std::vector<std::string> load_and_declare(const std::filesystem::path& library) {
  catalogue().clear();  // Or a type whose name is taken would go unseen.
  open_plugin(library);
  std::vector<std::string> types;
  for (const auto& [name, type] : catalogue()) {
    declarations_of(type.make);
    types.push_back(name);
  }
  return types;
}

// Writes a list of types, or the text of a fault.
[[noreturn]] void run_trial(const std::filesystem::path& library, const Descriptor& result) {
  std::signal(SIGALRM, SIG_DFL);
  ::alarm(kPatienceSeconds);
  ::prctl(PR_SET_DUMPABLE, 0);  // A broken plugin would leave a core file at every start.
  Json outcome;
  try {
    const Descriptor nowhere = Descriptor::open("/dev/null", O_RDWR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      ::dup2(nowhere.get(), stream);
    outcome = load_and_declare(library);
  } catch (const std::exception& error) {
    outcome = error.what();
  }
  const std::string text = dump(outcome);
  ::_exit(::write(result.get(), text.data(), text.size()) < 0 ? 1 : 0);
}

std::string why_it_ended(int status) {
  if (!WIFSIGNALED(status)) return "it ends the program as it loads";
  if (WTERMSIG(status) == SIGALRM)
    return fmt::format("it takes more than {} s to load", kPatienceSeconds);
  return fmt::format("it crashes as it loads ({})", ::strsignal(WTERMSIG(status)));
}

}  // namespace

std::vector<std::string> try_plugin(const std::filesystem::path& library) {
  const Descriptor result(::memfd_create("plugin-trial", MFD_CLOEXEC));
  const pid_t child = result ? ::fork() : -1;
  if (child < 0) throw_errno("try", library);
  if (child == 0) run_trial(library, result);
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const Json outcome =
      Json::parse(read_file(fmt::format("/proc/self/fd/{}", result.get())), nullptr, false);
  if (outcome.is_array()) return outcome;
  throw std::runtime_error(outcome.is_string()
                               ? "it cannot be loaded: " + outcome.get<std::string>()
                               : why_it_ended(status));
}

void open_plugin(const std::filesystem::path& library) {
  // A missing symbol shows now, and not in the middle of a run.
  if (::dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr)
    throw std::runtime_error(::dlerror());
}

}  // namespace headrace
