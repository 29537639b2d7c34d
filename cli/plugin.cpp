#include "cli/plugin.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "runtime/files/file_system.h"
#include "runtime/log.h"
#include "runtime/plugins/plugins.h"
#include "runtime/stage/catalogue.h"

namespace headrace::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTemplateName = "my_stage";

// What holds bin/headrace. The build folder is laid out as an installation is.
fs::path prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path development_folder(const fs::path& within_prefix) {
  fs::path folder = prefix() / within_prefix;
  if (!fs::is_directory(folder)) {
    throw std::runtime_error(
        fmt::format("{} is missing; it comes with `cmake --install`, or the package headrace-dev",
                    folder.native()));
  }
  return folder;
}

void check_name(const std::string& name) {
  if (!is_plugin_name(name))
    throw UsageError(fmt::format("a plugin's name is {}, not '{}'", kPluginNameRule, name));
}

void run_cmake(std::vector<std::string> words) {
  words.insert(words.begin(), "cmake");
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  if (const int error = ::posix_spawnp(&child, "cmake", nullptr, nullptr, pointers.data(), environ))
    throw std::system_error(error, std::generic_category(), "cannot start cmake");
  int status = 0;
  if (::waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("the plugin did not build, so nothing was installed");
}

// Returns the libraries.
std::vector<fs::path> build(const fs::path& project, const fs::path& folder) {
  if (!fs::exists(project / "CMakeLists.txt"))
    throw UsageError(fmt::format("{} has no CMakeLists.txt", project.native()));
  run_cmake({"-S", fs::absolute(project), "-B", folder, "--log-level=WARNING",
             "-DCMAKE_BUILD_TYPE=Release",
             "-DHeadrace_DIR=" + development_folder("share/cmake/Headrace").native()});
  run_cmake({"--build", folder});
  std::error_code absent;
  std::vector<fs::path> libraries(fs::directory_iterator(folder / "plugins", absent), {});
  if (libraries.empty())
    throw UsageError(fmt::format("{} never calls `headrace_add_plugin`", project.native()));
  return libraries;
}

void install_library(const fs::path& library, const fs::path& folder) {
  const std::string name = library.stem();
  check_name(name);
  const fs::path target = folder / (name + std::string(Plugin::kExtension));
  std::vector<Plugin> others = examine_plugins();
  std::erase_if(others, [&](const Plugin& other) { return other.name() == name; });
  const Plugin plugin = examine_plugin(library, others);
  if (!plugin.fault.empty())
    throw std::runtime_error(fmt::format("the plugin '{}' is refused: {}", name, plugin.fault));
  FileSystem::real().ensure_folder(folder, Access::Shared);
  // By a rename, so that a running pipeline keeps the code that it has.
  FileSystem::real().replace_file(target, read_file(library), Access::Shared);
  fmt::print("Installed {}, with {}. A running daemon or canvas needs a restart to see it.\n",
             printable(target.native()), fmt::join(plugin.types, ", "));
}

}  // namespace

void use_plugins(bool warn) {
  load_plugins();
  if (!warn) return;
  for (const std::string& refusal : plugin_refusals()) log(Level::Warning, "plugins", refusal);
}

int new_plugin(const std::string& name) {
  check_name(name);
  if (catalogue().contains(name))
    throw UsageError(fmt::format("'{}' is the type of a built-in stage", name));
  const fs::path source = development_folder("share/headrace/plugin-template");
  if (!fs::create_directory(name)) throw UsageError(fmt::format("{} exists already", name));
  const auto renamed = [&](const std::string& text) {
    return absl::StrReplaceAll(text, {{kTemplateName, name}});
  };
  for (const fs::path& file : fs::directory_iterator(source)) {
    FileSystem::real().replace_file(fs::path(name) / renamed(file.filename().native()),
                                    renamed(read_file(file)), Access::Shared);
  }
  fmt::print(
      "Made {0}/. Write your stage in {0}/{0}.cpp, and then:\n\n"
      "  cmake -S {0} -B {0}/build -DCMAKE_PREFIX_PATH={1:?}\n"
      "  cmake --build {0}/build\n"
      "  ctest --test-dir {0}/build --output-on-failure\n"
      "  {2} plugin install {0}\n",
      name, prefix().native(), program_invocation_name);
  return kDone;
}

int install_plugin(const std::string& source) {
  const std::vector<fs::path> folders = plugin_folders();
  if (folders.empty()) throw UsageError("there is no folder for plugins; set HEADRACE_PLUGIN_PATH");
  const fs::path folder = fs::absolute(folders.front());
  if (!fs::exists(source)) throw UsageError(fmt::format("{} does not exist", source));
  if (!fs::is_directory(source)) {
    install_library(source, folder);
    return kDone;
  }
  // A new folder each time, so that nothing is left from a build for another version.
  std::string scratch = fs::temp_directory_path() / "headrace-plugin-XXXXXX";
  if (::mkdtemp(scratch.data()) == nullptr) throw_errno("make", scratch);
  const absl::Cleanup tidy = [&] {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
  };
  for (const fs::path& library : build(source, scratch)) install_library(library, folder);
  return kDone;
}

int list_plugins() {
  std::vector<std::vector<std::string>> rows;
  for (const Plugin& plugin : examine_plugins()) {
    rows.push_back({printable(plugin.name()), printable(plugin.file.native()),
                    plugin.fault.empty() ? fmt::format("{}", fmt::join(plugin.types, ", "))
                                         : "refused: " + printable(plugin.fault)});
  }
  if (rows.empty()) {
    fmt::print("No plugins are installed. `headrace plugin new NAME` starts one.\n");
  } else {
    rows.insert(rows.begin(), {"plugin", "file", "stage types"});
    fmt::print("{}", format_table(rows, 3));
  }
  return kDone;
}

int remove_plugin(const std::string& name) {
  for (const fs::path& file : plugin_files()) {
    if (file.stem() != name) continue;
    FileSystem::real().remove(file);
    fmt::print("Removed {}\n", printable(file.native()));
    return kDone;
  }
  throw UsageError(fmt::format("there is no plugin '{}'; `headrace plugin list` shows them", name));
}

}  // namespace headrace::cli
