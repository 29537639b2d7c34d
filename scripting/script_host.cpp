#include "scripting/script_host.h"

#include <fmt/format.h>

#include <numeric>

#include "runtime/log.h"
#include "scripting/convert.h"
#include "scripting/record_proxy.h"

namespace headrace::python {
namespace {

constexpr const char* kStateKey = "state";
constexpr std::size_t kMostWarnings = 20;

using Fate = ScriptBatch::Fate;

py::object for_any_record(const Expression& expression) {
  Batch batch;
  const Record record;
  Evaluation evaluation(batch);
  evaluation.start(record);
  return to_python(expression.evaluate(evaluation));
}

}  // namespace

ScriptHost::ScriptHost(const Scripts& scripts, const Opening& opening)
    : scripts_(scripts),
      name_(opening.name),
      imports_(scripts, opening.name),
      watchdog_(opening.name, scripts.time_limit, opening.environment.stop,
                std::chrono::seconds(opening.environment.preview ? 0 : 2)),
      batch_(watchdog_) {
  make_names(opening.environment);
  const StageImports::Turn turn(imports_, sdc_module_);
  if (const auto fault = scripts.init ? run(scripts.init) : std::nullopt) {
    throw std::runtime_error(fmt::format("{}: {}", name_, *fault));
  }
  initial_keys_ = py::set(api_["state"]);
  last_saved_ = opening.saved.get(kStateKey).value_or("");
  if (!last_saved_.empty())
    warn_once(prelude().attr("restore_state")(api_["state"], py::bytes(last_saved_)));
}

ScriptHost::~ScriptHost() {
  is_open_.reset();
  globals_.clear();
  sdc_.clear();
}

void ScriptHost::make_names(const Environment& environment) {
  const std::weak_ptr<bool> open = is_open_;
  api_ = ScriptBatch::api();
  api_["log"] = bindings().attr("Log")(py::cpp_function([this, open](int level, py::handle text) {
    std::string message = message_of(text);
    if (open.expired()) return;
    log(static_cast<Level>(std::clamp(level, 0, 3)), name_,
        without_masked_values(std::move(message)));
  }));
  api_["state"] = py::dict();
  stream_ = bindings().attr("LogStream")(api_["log"]);

  const py::dict sdc = api_.attr("copy")();
  sdc["toEvent"] =
      bindings().attr("event_sender")(py::cpp_function(&ScriptBatch::send_event), waiting_events_);
  sdc["getFieldNull"] = py::cpp_function(&RecordProxy::field_at, py::name("getFieldNull"));
  sdc["isStopped"] = py::cpp_function(
      [&environment, open] { return open.expired() || environment.stop_requested(); });
  sdc["_creator"] = for_any_record(scripts_.creator);
  sdc["_path"] = for_any_record(scripts_.path);
  const py::dict user_params;
  for (const auto& [name, value] : scripts_.user_params) user_params[py::str(name)] = value;
  sdc["userParams"] = user_params;
  const py::dict parameters;
  for (const auto& [name, value] : environment.parameters)
    parameters[py::str(name)] = to_python(value);

  const py::object module = bindings().attr("make_module")("headrace_stage_" + name_, sdc,
                                                           environment.preview, parameters);
  globals_ = module.attr("__dict__");
  sdc_module_ = module.attr("sdc");
  sdc_ = sdc_module_.attr("__dict__");
}

std::string ScriptHost::without_masked_values(std::string text) const {
  Work* work = batch_.work();
  return work != nullptr ? work->hide_masked_values(std::move(text)) : text;
}

void ScriptHost::warn_once(py::handle messages) {
  for (const py::handle message : messages) {
    const std::string text = message_of(message);
    if (warned_.size() < kMostWarnings && warned_.insert(text).second)
      log(Level::Warning, name_, text);
  }
}

void ScriptHost::bind(const char* name, py::handle value) {
  globals_[name] = value;
  sdc_[name] = value;
}

std::optional<std::string> ScriptHost::run(const Script& script) {
  static const py::handle state_name = py::str("state").release();
  if (PyDict_Update(globals_.ptr(), api_.ptr()) != 0) throw py::error_already_set();
  if (script.file) globals_["__file__"] = script.file;
  for (const char* stream : {"stdout", "stderr"}) {
    if (PySys_GetObject(stream) != stream_.ptr()) PySys_SetObject(stream, stream_.ptr());
  }
  std::optional<std::string> fault;
  try {
    const Watchdog::Watch watch(watchdog_);
    checked(PyEval_EvalCode(script.code.ptr(), globals_.ptr(), globals_.ptr()));
  } catch (const py::error_already_set& error) {
    const py::object trace = error.trace() ? error.trace() : py::none();
    fault = message_of(
        bindings().attr("describe")(error.value(), trace, globals_, imports_.neighbours()));
  }
  // `state = {...}` is meant to last, too.
  PyObject* state = PyDict_GetItem(globals_.ptr(), state_name.ptr());
  if (state != nullptr && PyDict_Check(state) && api_[state_name].ptr() != state) {
    api_[state_name] = py::handle(state);
    sdc_[state_name] = py::handle(state);
  }

  const std::string place = fault ? fmt::format(" ({})", without_masked_values(*fault)) : "";
  if (watchdog_.verdict() == Watchdog::Verdict::Stopped) {
    throw Interrupted(fmt::format(
        "'{}' was interrupted{}; the next run resumes at the last checkpoint", name_, place));
  }
  if (watchdog_.verdict() == Watchdog::Verdict::OverTime) {
    throw std::runtime_error(fmt::format("'{}' made no progress for {}s, its `time_limit`{}", name_,
                                         std::chrono::duration<double>(scripts_.time_limit).count(),
                                         place));
  }
  return fault;
}

void ScriptHost::process(Work& work) {
  state_may_have_changed_ = true;
  std::vector<int> indexes(work.records().size());
  std::iota(indexes.begin(), indexes.end(), 0);
  const StageImports::Turn turn(imports_, sdc_module_);
  batch_.open(work);
  try {
    for (const py::handle event : waiting_events_) ScriptBatch::send_event(event);
    if (!waiting_events_.empty()) waiting_events_.attr("clear")();
    scripts_.record_mode ? process_each_record(indexes) : process_together(std::move(indexes));
    stream_.attr("flush")();
    batch_.finish();
  } catch (...) {
    batch_.close();
    throw;
  }
  batch_.close();
}

void ScriptHost::process_each_record(std::span<const int> indexes) {
  for (const int& index : indexes) {
    bind("records", batch_.offer({&index, 1}));
    bind("record", batch_.record(index));
    if (auto fault = run(scripts_.main)) batch_.fail(index, "SCRIPT_EXCEPTION", std::move(*fault));
  }
}

void ScriptHost::process_together(std::vector<int> pending) {
  while (!pending.empty()) {
    bind("records", batch_.offer(pending));
    const std::optional<std::string> fault = run(scripts_.main);
    if (fault && batch_.current() == ScriptBatch::kNone) {
      throw std::runtime_error(fmt::format("'{}' failed with no record in hand: {}", name_,
                                           without_masked_values(*fault)));
    }
    if (fault) batch_.fail(batch_.current(), "SCRIPT_EXCEPTION", *fault);

    // After an exception, a record that was put aside for later has not had its turn either.
    const std::size_t done = std::erase_if(pending, [&](int index) {
      if (fault && batch_.fate(index) == Fate::Seen &&
          (batch_.is_held(index) || may_put_records_aside())) {
        batch_.renew(index);
      }
      return batch_.fate(index) != Fate::Unseen;
    });
    if (fault) batch_.take_back_events_of_renewed();
    if (done > 0) continue;
    for (const int index : pending) {
      batch_.fail(index, "SCRIPT_UNREAD",
                  "the script returned without taking a record from `records`");
    }
    return;
  }
}

bool ScriptHost::may_put_records_aside() {
  if (!may_put_records_aside_) {
    may_put_records_aside_ =
        sources().attr("may_put_records_aside")(scripts_.main.source).cast<bool>();
  }
  return *may_put_records_aside_;
}

void ScriptHost::save(StateWriter& writer) {
  if (!std::exchange(state_may_have_changed_, false)) return;
  const StageImports::Turn turn(imports_, sdc_module_);
  const py::tuple result = prelude().attr("save_state")(api_["state"], initial_keys_);
  warn_once(result[1]);
  std::string saved = py::bytes(result[0]);
  if (saved != last_saved_) writer.put(kStateKey, last_saved_ = std::move(saved));
}

void ScriptHost::destroy() {
  const StageImports::Turn turn(imports_, sdc_module_);
  const auto fault = scripts_.destroy ? run(scripts_.destroy) : std::nullopt;
  stream_.attr("flush")();
  if (fault) log(Level::Warning, name_, *fault);
  if (!waiting_events_.empty()) {
    log(Level::Warning, name_,
        fmt::format("events travel with a batch, and none followed these: {} not sent",
                    waiting_events_.size()));
  }
}

}  // namespace headrace::python
