#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A plugin is a library NAME.so whose stages register themselves, as the built-in ones do.
namespace headrace {

struct Plugin {
  static constexpr std::string_view kExtension = ".so";

  std::string name() const { return file.stem(); }

  std::filesystem::path file;
  std::vector<std::string> types;
  std::string fault;  // Why it is refused, such as "it was built for ...".
};

// Whether a plugin, or a stage type of one, may be called this.
bool is_plugin_name(std::string_view name);
constexpr std::string_view kPluginNameRule =
    "up to 64 small letters, digits and '_', starting with a letter";

// Those in HEADRACE_PLUGIN_PATH if that is set, or else the user's own.
std::vector<std::filesystem::path> plugin_folders();
std::vector<std::filesystem::path> plugin_files();

// These three fork, so no other thread may be running. They come before anything is loaded.

// What `file` holds, and whether it can be loaded beside `others`.
Plugin examine_plugin(const std::filesystem::path& file, std::span<const Plugin> others);
std::vector<Plugin> examine_plugins();
// Adds the stages of every plugin to the catalogue, and passes over those that have a fault.
void load_plugins();

// What `load_plugins` passed over, each as a sentence. Those that may have held `type` come first.
std::vector<std::string> plugin_refusals(std::string_view type = {});

}  // namespace headrace
