#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "runtime/stage/stage.h"
#include "scripting/script_batch.h"
#include "scripting/scripts.h"
#include "scripting/stage_imports.h"

namespace headrace::python {

// Runs one stage's scripts in a module of their own. Every call needs the GIL.
class ScriptHost {
 public:
  ScriptHost(const Scripts& scripts, const Opening& opening);
  ScriptHost(const ScriptHost&) = delete;
  ScriptHost& operator=(const ScriptHost&) = delete;
  ~ScriptHost();

  void process(Work& work);
  void save(StateWriter& writer);
  void destroy();

 private:
  void make_names(const Environment& environment);
  void bind(const char* name, py::handle value);
  // What it raised, if anything. Throws if the watchdog ended it.
  std::optional<std::string> run(const Script& script);
  void process_each_record(std::span<const int> indexes);
  void process_together(std::vector<int> pending);
  bool may_put_records_aside();
  std::string without_masked_values(std::string text) const;
  void warn_once(py::handle messages);

  const Scripts& scripts_;
  std::string name_;
  StageImports imports_;
  // A thread that the script started may outlive this, and asks here whether it has.
  std::shared_ptr<bool> is_open_ = std::make_shared<bool>(true);
  Watchdog watchdog_;
  ScriptBatch batch_;

  py::dict api_;  // Bound again before each call, since a script may reuse a name such as `error`.
  py::dict globals_;
  py::object sdc_module_;
  py::dict sdc_;
  py::list waiting_events_;  // Sent while no batch was open.
  py::object stream_;
  py::set initial_keys_;

  bool state_may_have_changed_ = false;
  std::string last_saved_;
  std::set<std::string> warned_;
  std::optional<bool> may_put_records_aside_;
};

}  // namespace headrace::python
