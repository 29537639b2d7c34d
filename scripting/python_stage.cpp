#include <memory>
#include <utility>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/runs_files.h"
#include "scripting/script_host.h"

namespace headrace::python {
namespace {

class PythonStage final : public Processor, public RunsFiles {
 public:
  static constexpr StageInfo kInfo{.type = "python",
                                   .summary = "Runs a Python 3 script over the records.",
                                   .example =
                                       "script: |\n  for record in records:\n"
                                       "      record.value['name'] = record.value['name'].title()\n"
                                       "      output.write(record)"};

  explicit PythonStage(Settings& settings) : scripts_(read_scripts(settings)) {
    traits.ordered = true;
    traits.has_events = true;
    traits.one_thread = scripts_.need_one_thread;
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

  std::string_view code_in_files() const override { return scripts_.code_in_files; }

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
  Scripts scripts_;
  std::unique_ptr<ScriptHost> host_;
};

const Registered<PythonStage> kPythonStage;

}  // namespace
}  // namespace headrace::python
