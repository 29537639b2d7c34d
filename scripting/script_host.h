#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>

#include "runtime/stage/stage.h"
#include "scripting/script_batch.h"

namespace headrace::python {

struct Scripts {
  std::string main_text;
  py::object main;
  py::object init;  // Null if there is none.
  py::object destroy;
  bool record_mode = false;
  std::chrono::milliseconds time_limit{};
};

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
  void bind(const char* name, py::handle value);
  // What it raised, if anything. Throws if the watchdog ended it.
  std::optional<std::string> run(py::handle code);
  void process_each_record(std::span<const int> indexes);
  void process_together(std::vector<int> pending);
  bool may_put_records_aside();
  std::string without_masked_values(std::string text) const;
  void warn_once(py::handle messages);

  const Scripts& scripts_;
  std::string name_;
  Watchdog watchdog_;
  ScriptBatch batch_;

  py::dict api_;  // Bound again before each call, since a script may reuse a name such as `error`.
  py::dict globals_;
  py::dict sdc_;
  py::object stream_;
  py::set initial_keys_;

  bool state_may_have_changed_ = false;
  std::string last_saved_;
  std::set<std::string> warned_;
  std::optional<bool> may_put_records_aside_;
};

}  // namespace headrace::python
