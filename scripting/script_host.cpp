#include "scripting/script_host.h"

#include <fmt/format.h>

#include <numeric>

#include "runtime/log.h"
#include "scripting/convert.h"

namespace headrace::python {
namespace {

constexpr const char* kStateKey = "state";
constexpr std::size_t kMostWarnings = 20;

using Fate = ScriptBatch::Fate;

}  // namespace

ScriptHost::ScriptHost(const Scripts& scripts, const Opening& opening)
    : scripts_(scripts),
      name_(opening.name),
      watchdog_(opening.name, scripts.time_limit, opening.environment.stop,
                std::chrono::seconds(opening.environment.preview ? 0 : 2)),
      batch_(watchdog_) {
  py::dict sdc = ScriptBatch::api();
  sdc["log"] = prelude().attr("Log")(py::cpp_function([this](int level, py::handle text) {
    log(static_cast<Level>(std::clamp(level, 0, 3)), name_,
        without_masked_values(message_of(text)));
  }));
  sdc["state"] = py::dict();
  for (const char* name : {"output", "error", "log", "state"}) api_[name] = sdc[name];
  py::dict parameters;
  for (const auto& [name, value] : opening.environment.parameters)
    parameters[name.c_str()] = to_python(value);
  sdc["parameters"] = parameters;
  const py::object module =
      prelude().attr("make_module")("headrace_stage_" + name_, sdc, opening.environment.preview);
  globals_ = module.attr("__dict__");
  sdc_ = module.attr("sdc").attr("__dict__");
  stream_ = prelude().attr("LogStream")(api_["log"]);

  if (const auto fault = scripts.init ? run(scripts.init) : std::nullopt) {
    throw std::runtime_error(fmt::format("{}: {}", name_, *fault));
  }
  initial_keys_ = py::set(api_["state"]);
  last_saved_ = opening.saved.get(kStateKey).value_or("");
  if (!last_saved_.empty())
    warn_once(prelude().attr("restore_state")(api_["state"], py::bytes(last_saved_)));
}

ScriptHost::~ScriptHost() {
  // A thread that the script started may outlive this, and must not call back into it.
  guarded(0, [&] {
    api_["log"].attr("_write") = py::cpp_function([](int /*level*/, py::handle /*text*/) {});
    globals_.clear();
    sdc_.clear();
    return 0;
  });
  PyErr_Clear();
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

std::optional<std::string> ScriptHost::run(py::handle code) {
  static const py::handle state_name = py::str("state").release();
  if (PyDict_Update(globals_.ptr(), api_.ptr()) != 0) throw py::error_already_set();
  for (const char* stream : {"stdout", "stderr"}) {
    if (PySys_GetObject(stream) != stream_.ptr()) PySys_SetObject(stream, stream_.ptr());
  }
  std::optional<std::string> fault;
  try {
    const Watchdog::Watch watch(watchdog_);
    checked(PyEval_EvalCode(code.ptr(), globals_.ptr(), globals_.ptr()));
  } catch (const py::error_already_set& error) {
    const py::object trace = error.trace() ? error.trace() : py::none();
    fault = message_of(prelude().attr("describe")(
        error.value(), trace, py::make_tuple("<script>", "<init>", "<destroy>")));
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
  batch_.open(work);
  try {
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
        prelude().attr("may_put_records_aside")(scripts_.main_text).cast<bool>();
  }
  return *may_put_records_aside_;
}

void ScriptHost::save(StateWriter& writer) {
  if (!std::exchange(state_may_have_changed_, false)) return;
  const py::tuple result = prelude().attr("save_state")(api_["state"], initial_keys_);
  warn_once(result[1]);
  std::string saved = py::bytes(result[0]);
  if (saved != last_saved_) writer.put(kStateKey, last_saved_ = std::move(saved));
}

void ScriptHost::destroy() {
  const auto fault = scripts_.destroy ? run(scripts_.destroy) : std::nullopt;
  stream_.attr("flush")();
  if (fault) log(Level::Warning, name_, *fault);
}

}  // namespace headrace::python
