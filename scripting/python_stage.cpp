#include <fmt/format.h>

#include "runtime/stage/catalogue.h"
#include "scripting/script_host.h"

namespace headrace::python {
namespace {

// Runs `body` with the GIL. A Python error must not leave with it, since it holds Python objects.
template <typename Body>
void with_python(Body body) {
  py::gil_scoped_acquire gil;
  // Keeps this thread's Python state, which would else be made anew for every batch.
  if (thread_local bool kept = false; !std::exchange(kept, true)) gil.inc_ref();
  try {
    body();
  } catch (const py::error_already_set& error) {
    throw std::runtime_error(error.what());
  }
}

class PythonStage final : public Processor {
 public:
  static constexpr StageInfo kInfo{.type = "python",
                                   .summary = "Runs a Python 3 script over the records.",
                                   .example =
                                       "script: |\n  for record in records:\n"
                                       "      record.value['name'] = record.value['name'].title()\n"
                                       "      output.write(record)"};

  explicit PythonStage(Settings& settings) {
    traits.ordered = true;
    scripts_.main_text = load(
        settings, {.key = "script", .help = "Reads `records`, and writes to `output` or `error`."},
        scripts_.main);
    scripts_.record_mode = settings.choice<bool>(
        {.key = "mode",
         .help = "Calls the script with many records, or with one, which is also `record`.",
         .fallback = "batch",
         .choices = {"batch", "record"}});
    load(settings,
         {.key = "init",
          .help = "Runs at the start, before the saved `state` is restored.",
          .fallback = ""},
         scripts_.init);
    load(settings, {.key = "destroy", .help = "Runs at the end.", .fallback = ""},
         scripts_.destroy);
    scripts_.time_limit = settings.duration(
        {.key = "time_limit",
         .help = "The run fails if a script spends longer than this on one record.",
         .fallback = "30s",
         .min = 10,
         .advanced = true});
  }

  PythonStage(const PythonStage&) = delete;
  PythonStage& operator=(const PythonStage&) = delete;
  ~PythonStage() override {
    if (!scripts_.main && !scripts_.init && !scripts_.destroy) return;
    const PyGILState_STATE gil = PyGILState_Ensure();
    host_.reset();
    scripts_ = {};
    PyGILState_Release(gil);
  }

  void open(const Opening& opening) override {
    with_python([&] { host_ = std::make_unique<ScriptHost>(scripts_, opening); });
  }
  void process(Work& work) override {
    with_python([&] { host_->process(work); });
  }
  void save(StateWriter& state) override {
    with_python([&] { host_->save(state); });
  }
  void close() override {
    with_python([&] { std::exchange(host_, nullptr)->destroy(); });
  }

 private:
  std::string load(Settings& settings, Setting setting, py::object& code) {
    const std::string key = setting.key;
    std::string text = settings.script(std::move(setting));
    if (text.empty()) return text;
    start_interpreter();
    with_python([&] {
      const py::object result = prelude().attr("compile_script")(text, fmt::format("<{}>", key));
      if (!py::isinstance<py::tuple>(result)) {
        code = result;
        traits.one_thread |= prelude().attr("needs_one_thread")(text).cast<bool>();
        return;
      }
      const auto [message, offset] = result.cast<std::pair<std::string, std::size_t>>();
      settings.problem(key, SyntaxError(message, offset, 1, "Scripts are Python 3."));
    });
    return text;
  }

  Scripts scripts_;
  std::unique_ptr<ScriptHost> host_;
};

const Registered<PythonStage> kRegistered;

}  // namespace
}  // namespace headrace::python
