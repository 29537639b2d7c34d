#include "runtime/plugins/plugins.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "record/text.h"
#include "runtime/plugins/stamp.h"
#include "runtime/plugins/trial.h"
#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

namespace fs = std::filesystem;

std::vector<Plugin>& refused() {
  static std::vector<Plugin> plugins;
  return plugins;
}

// A relative folder would run whatever code lies in the current one.
std::optional<fs::path> absolute_folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && value[0] == '/' ? std::optional<fs::path>(value) : std::nullopt;
}

void check_stamp(const fs::path& file) {
  const std::optional<std::string> stamp = api_stamp_of(file);
  if (!stamp) throw std::runtime_error("it is damaged, or was not built by `headrace_add_plugin`");
  if (*stamp != api_version()) {
    throw std::runtime_error(
        fmt::format("it was built for Headrace {}, and this is {}; build and install it again",
                    text::make_valid(*stamp), api_version()));
  }
}

void check_type(const std::string& type, std::span<const Plugin> others) {
  if (!is_plugin_name(type))
    throw std::runtime_error(fmt::format("its stage type '{}' is not {}", type, kPluginNameRule));
  if (catalogue().contains(type))
    throw std::runtime_error(fmt::format("its stage type '{}' is that of a built-in stage", type));
  for (const Plugin& other : others) {
    if (!other.fault.empty() || !std::ranges::contains(other.types, type)) continue;
    throw std::runtime_error(
        fmt::format("its stage type '{}' is taken by {}", type, other.file.native()));
  }
}

}  // namespace

bool is_plugin_name(std::string_view name) {
  static const Regex rule("[a-z][a-z0-9_]{0,63}");
  return text::is_ascii(name) && rule.match_whole(name);
}

std::vector<fs::path> plugin_folders() {
  if (const char* listed = std::getenv("HEADRACE_PLUGIN_PATH")) {
    const std::vector<std::string> folders = absl::StrSplit(listed, ':', absl::SkipEmpty());
    return {folders.begin(), folders.end()};
  }
  if (const auto data = absolute_folder_in("XDG_DATA_HOME")) return {*data / "headrace/plugins"};
  if (const auto home = absolute_folder_in("HOME"))
    return {*home / ".local/share/headrace/plugins"};
  return {};
}

std::vector<fs::path> plugin_files() {
  std::vector<fs::path> files;
  for (const fs::path& folder : plugin_folders()) {
    const auto earlier = std::ssize(files);
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(folder, absent)) {
      if (file.extension() == Plugin::kExtension) files.push_back(fs::absolute(file));
    }
    std::sort(files.begin() + earlier, files.end());
  }
  return files;
}

Plugin examine_plugin(const fs::path& file, std::span<const Plugin> others) {
  Plugin plugin{file};
  try {
    check_stamp(file);
    plugin.types = try_plugin(file);
    if (plugin.types.empty()) throw std::runtime_error("it has no `Registered` stage");
    for (const std::string& type : plugin.types) check_type(type, others);
  } catch (const std::runtime_error& error) {
    plugin.fault = error.what();
  }
  return plugin;
}

std::vector<Plugin> examine_plugins() {
  std::vector<Plugin> plugins;
  for (const fs::path& file : plugin_files()) plugins.push_back(examine_plugin(file, plugins));
  return plugins;
}

void load_plugins() {
  for (Plugin& plugin : examine_plugins()) {
    try {
      if (plugin.fault.empty()) open_plugin(plugin.file);
    } catch (const std::runtime_error& error) {
      plugin.fault = error.what();
    }
    if (!plugin.fault.empty()) refused().push_back(std::move(plugin));
  }
}

std::vector<std::string> plugin_refusals(std::string_view type) {
  std::vector<Plugin> plugins = refused();
  std::ranges::stable_partition(plugins, [&](const Plugin& plugin) {
    return plugin.name() == type || std::ranges::contains(plugin.types, type);
  });
  std::vector<std::string> sentences;
  sentences.reserve(plugins.size());
  for (const Plugin& plugin : plugins)
    sentences.push_back(
        fmt::format("The plugin '{}' is refused: {}.", plugin.name(), plugin.fault));
  return sentences;
}

}  // namespace headrace
