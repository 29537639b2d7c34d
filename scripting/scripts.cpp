#include "scripting/scripts.h"

#include <fmt/format.h>

#include <optional>
#include <system_error>
#include <tuple>

#include "runtime/files/descriptor.h"
#include "scripting/convert.h"

namespace headrace::python {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostFileBytes = std::size_t{16} << 20;
constexpr const char* kSyntaxHint = "Scripts are Python 3.";

std::optional<std::string> read_script_file(Settings& settings, const std::string& key,
                                            const fs::path& path) {
  std::string fault;
  try {
    // Asking for the size also refuses a folder, or a pipe that would never end.
    if (fs::file_size(path) <= kMostFileBytes) return read_file(path);
    fault = fmt::format("it is over {} MiB", kMostFileBytes >> 20);
  } catch (const std::system_error& error) {
    fault = error.code().message();
  }
  settings.problem(key, fmt::format("cannot read {}: {}", path.string(), fault),
                   "A relative path starts at the pipeline's folder.");
  return std::nullopt;
}

// `path` is empty for a script that stands in the pipeline.
Script compile(Settings& settings, const std::string& key, const std::string& text,
               const fs::path& path) {
  Script script;
  if (path.empty()) {
    script.source = py::str(text);
  } else {
    script.source = py::bytes(text);
    script.file = path_to_python(path);
  }
  const py::object result = sources().attr("compile_script")(
      script.source, script.file ? script.file : py::cast(fmt::format("<{}>", key)));
  if (!py::isinstance<py::tuple>(result)) {
    script.code = result;
    return script;
  }
  const auto [fault, line, column] = result.cast<std::tuple<py::object, int, int>>();
  const std::string message = "Python cannot parse this: " + message_of(fault);
  if (path.empty()) {
    const auto offset = sources().attr("offset_of")(text, line, column).cast<std::size_t>();
    settings.problem(key, SyntaxError(message, offset, 1, kSyntaxHint));
  } else {
    settings.problem(key, fmt::format("{}:{}:{}: {}", path.string(), line, column, message),
                     kSyntaxHint);
  }
  return {};
}

// Reads the settings `key` and `key`_file. False if neither names a script.
bool read_script(Settings& settings, const std::string& key, const std::string& help,
                 Script& script, Scripts& scripts) {
  const std::string file_key = key + "_file";
  std::string text = settings.script({.key = key, .help = help, .fallback = ""});
  const std::string file =
      settings.text({.key = file_key,
                     .help = fmt::format("A file to run in place of `{}`. It can import the "
                                         "modules beside it.",
                                         key),
                     .fallback = "",
                     .advanced = key != "script"});
  if (text.empty() && file.empty()) return false;

  fs::path path;
  if (!file.empty()) {
    if (!text.empty()) {
      settings.problem(file_key, fmt::format("there is both a '{}' and a '{}'", key, file_key),
                       "Remove one.");
      return true;
    }
    path = settings.path_in(file_key, file);
    std::optional<std::string> content = read_script_file(settings, file_key, path);
    if (!content) return true;
    text = std::move(*content);
    scripts.folders.push_back(path.parent_path());
    scripts.code_in_files += text + '\0';
  }
  start_interpreter();
  with_python([&] {
    script = compile(settings, file.empty() ? key : file_key, text, path);
    if (!script) return;
    scripts.need_one_thread |= sources().attr("needs_one_thread")(script.source).cast<bool>();
    allow_python2_dict_methods(text);
  });
  return true;
}

fs::path read_venv(Settings& settings) {
  const std::string folder = settings.text(
      {.key = "venv",
       .help = "The folder of a virtual environment, whose packages the scripts can import.",
       .fallback = "",
       .advanced = true});
  if (folder.empty()) return {};
  fs::path venv = settings.path_in("venv", folder);
  start_interpreter();
  with_python([&] {
    const py::object fault = imports().attr("venv_fault")(path_to_python(venv));
    if (fault.is_none()) return;
    const auto [message, hint] = fault.cast<std::pair<py::object, py::object>>();
    settings.problem("venv", message_of(message), message_of(hint));
  });
  return venv;
}

// It works on a copy of the settings, so that the stage declares nothing by it.
Expression fixed_expression(Settings settings, const char* text) {
  return settings.expression({.key = "(fixed)", .fallback = text});
}

}  // namespace

Scripts read_scripts(Settings& settings) {
  Scripts scripts;
  if (!read_script(settings, "script", "Reads `records`, and writes to `output` or `error`.",
                   scripts.main, scripts) &&
      settings.sound()) {
    settings.problem("script", "'script' is required", "Or name a file in `script_file`.");
  }
  scripts.record_mode = settings.choice<bool>(
      {.key = "mode",
       .help = "Calls the script with many records, or with one, which is also `record`.",
       .fallback = "batch",
       .choices = {"batch", "record"}});
  read_script(settings, "init", "Runs at the start, before the saved `state` is restored.",
              scripts.init, scripts);
  read_script(settings, "destroy", "Runs at the end.", scripts.destroy, scripts);
  scripts.user_params = settings.named_texts(
      {.key = "user_params", .help = "Texts by name, for `sdc.userParams`.", .fallback = ""});
  scripts.venv = read_venv(settings);
  scripts.time_limit =
      settings.duration({.key = "time_limit",
                         .help = "The run fails if a script spends longer than this on one record.",
                         .fallback = "30s",
                         .min = 10,
                         .advanced = true});
  scripts.creator = fixed_expression(settings, "${record:creator()}");
  scripts.path = fixed_expression(settings, "${record:path()}");
  return scripts;
}

py::object path_to_python(const fs::path& path) {
  return checked(PyUnicode_DecodeFSDefault(path.c_str()));
}

}  // namespace headrace::python
