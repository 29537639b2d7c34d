#include "scripting/script_batch.h"

#include <array>
#include <exception>

#include "record/prefetch.h"
#include "scripting/convert.h"
#include "scripting/fields.h"
#include "scripting/native_type.h"
#include "scripting/record_proxy.h"

namespace headrace::python {
namespace {

ScriptBatch* open_batch = nullptr;
std::uint64_t offers_made = 0;
PyObject* records_type = nullptr;
PyObject* cursor_type = nullptr;

// `records`, and an iterator over it.
struct Cursor {
  PyObject base;
  std::uint64_t offer_number;
  std::size_t next;
};

Cursor& cursor_of(PyObject* object) { return *reinterpret_cast<Cursor*>(object); }

PyObject* make_cursor(PyObject* type, std::uint64_t offer_number) {
  PyObject* object = make_instance(type);
  cursor_of(object).offer_number = offer_number;
  return object;
}

}  // namespace

// The C entry points of `records`, `output` and `error`.
struct Slots {
  static ScriptBatch& batch() {
    if (open_batch == nullptr) throw std::runtime_error("only the main script can write records");
    open_batch->check_watchdog();
    return *open_batch;
  }

  static ScriptBatch& batch_of(PyObject* cursor) {
    if (open_batch == nullptr || open_batch->offer_number_ != cursor_of(cursor).offer_number) {
      throw std::runtime_error(
          "this `records` is from an earlier call; keep `list(records)` instead");
    }
    return batch();
  }

  static Py_ssize_t length(PyObject* self) {
    return guarded<Py_ssize_t>(-1, [&] { return std::ssize(batch_of(self).offered_); });
  }

  static PyObject* subscript(PyObject* self, PyObject* key) {
    return guarded<PyObject*>(nullptr, [&] {
      ScriptBatch& batch = batch_of(self);
      const auto at = [&](py::handle place) {
        return batch.record(batch.offered_[place.cast<std::size_t>()]);
      };
      // A range has the rules for negative indexes and slices.
      const py::object places = py::handle(reinterpret_cast<PyObject*>(&PyRange_Type))(
          batch.offered_.size())[py::handle(key)];
      if (!PySlice_Check(key)) return at(places).release().ptr();
      py::list slice;
      for (const py::handle place : places) slice.append(at(place));
      return slice.release().ptr();
    });
  }

  static PyObject* iterate(PyObject* self) {
    return guarded<PyObject*>(
        nullptr, [&] { return make_cursor(cursor_type, cursor_of(self).offer_number); });
  }

  static PyObject* next(PyObject* self) {
    return guarded<PyObject*>(nullptr, [&]() -> PyObject* {
      ScriptBatch& batch = batch_of(self);
      std::size_t& next = cursor_of(self).next;
      if (next < batch.offered_.size()) return batch.record(batch.offered_[next++]).release().ptr();
      batch.current_ = ScriptBatch::kNone;
      return nullptr;
    });
  }

  static PyObject* write(PyObject* /*self*/, PyObject* record) {
    return guarded<PyObject*>(nullptr, [&] {
      ScriptBatch& open = batch();
      open.written_.push_back(open.settle(record));
      return Py_NewRef(Py_None);
    });
  }

  static PyObject* reject(PyObject* /*self*/, PyObject* const* arguments, Py_ssize_t count) {
    return guarded<PyObject*>(nullptr, [&] {
      if (count != 2) throw py::type_error("error.write takes a record and a message");
      ScriptBatch& open = batch();
      std::string message = message_of(arguments[1]);
      const RecordProxy* proxy = RecordProxy::from(arguments[0]);
      if (proxy != nullptr && proxy->record != nullptr) {
        // As it arrived: what the script made of it may be the very thing that cannot be written.
        open.fates_[open.current_ = proxy->index] = ScriptBatch::Fate::Settled;
        open.rejected_.push_back(
            {*proxy->record, proxy->index, "SCRIPT_REJECTED", std::move(message)});
      } else {
        const ScriptBatch::Written made = open.settle(arguments[0]);
        open.rejected_.push_back({made.record, made.owner, "SCRIPT_REJECTED", std::move(message)});
      }
      return Py_NewRef(Py_None);
    });
  }
};

py::handle ScriptBatch::make_types() {
  cursor_type = make_type("headrace.RecordIterator", sizeof(Cursor),
                          {slot(Py_tp_iter, PyObject_SelfIter), slot(Py_tp_iternext, Slots::next)});
  records_type =
      make_type("headrace.Records", sizeof(Cursor),
                {slot(Py_mp_length, Slots::length), slot(Py_sq_length, Slots::length),
                 slot(Py_mp_subscript, Slots::subscript), slot(Py_tp_iter, Slots::iterate)});
  return records_type;
}

py::dict ScriptBatch::api() {
  static std::array<PyMethodDef, 2> output{{{"write", Slots::write, METH_O}}};
  static std::array<PyMethodDef, 2> error{{{"write", as_method(Slots::reject), METH_FASTCALL}}};
  const auto writer = [](const char* name, PyMethodDef* methods) {
    const py::object type =
        checked(make_type(name, sizeof(PyObject), {slot(Py_tp_methods, methods)}));
    return checked(make_instance(type.ptr()));
  };
  py::dict names;
  names["output"] = writer("headrace.Output", output.data());
  names["error"] = writer("headrace.Error", error.data());
  return names;
}

bool ScriptBatch::send_event(py::handle event) {
  if (open_batch == nullptr) return false;
  ScriptBatch& open = Slots::batch();
  const RecordProxy& proxy = RecordProxy::require(event.ptr());
  const int owner = open.current_;
  Memory& memory = open.work_->memory();
  const Value root = from_python(py::reinterpret_borrow<py::object>(proxy.value), nullptr, memory);
  open.events_.push_back({root, proxy.attributes_in(memory.arena), owner});
  return true;
}

ScriptBatch::~ScriptBatch() {
  for (const auto& [thread, pool] : pools_) {
    for (const Proxies& proxies : pool) {
      Py_XDECREF(proxies.record);
      Py_XDECREF(proxies.fields);
    }
  }
}

void ScriptBatch::check_watchdog() const {
  if (watchdog_.verdict() == Watchdog::Verdict::None) return;
  // Again and again, for a script that swallows every exception.
  PyErr_SetNone(prelude().attr("Interrupt").ptr());
  throw py::error_already_set();
}

void ScriptBatch::open(Work& work) {
  work_ = &work;
  const std::size_t count = work.records().size();
  fates_.assign(count, Fate::Unseen);
  std::vector<Proxies>& pool = pools_[std::this_thread::get_id()];
  if (pool.size() < count) pool.resize(count);
  proxies_ = pool;
  written_.clear();
  rejected_.clear();
  events_.clear();
  current_ = kNone;
  open_batch = this;
}

py::object ScriptBatch::offer(std::span<const int> indexes) {
  offered_ = indexes;
  current_ = kNone;
  return checked(make_cursor(records_type, offer_number_ = ++offers_made));
}

py::object ScriptBatch::record(int index) {
  Proxies& proxies = proxies_[index];
  current_ = index;
  if (!proxies.attached) {
    watchdog_.note_progress();
    fates_[index] = Fate::Seen;
    Record& source = work_->records()[index];
    prefetch_whole_after(source, work_->records());
    if (proxies.record == nullptr) proxies.record = RecordProxy::make();
    if (source.root.is_map()) {
      if (proxies.fields == nullptr) proxies.fields = Fields::make();
      proxies.fields->attach(source.root.share(), work_->memory(), index, &current_);
      proxies.record->value = Py_NewRef(proxies.fields);
    } else {
      proxies.record->value = to_python(source.root).release().ptr();
    }
    proxies.record->batch = &work_->batch();
    proxies.record->record = &source;
    proxies.record->index = index;
    proxies.attached = true;
  }
  return py::reinterpret_borrow<py::object>(&proxies.record->base);
}

ScriptBatch::Written ScriptBatch::settle(PyObject* object) {
  const RecordProxy* proxy = &RecordProxy::require(object);
  const bool is_ours = proxy->record != nullptr;
  if (is_ours) current_ = proxy->index;
  // A record that the script made takes the place of the one it has in hand, or else of the last.
  const int owner = current_;
  const Record& source = owner == kNone ? work_->records().back() : work_->records()[owner];
  Memory& memory = work_->memory();
  Fields* fields = Fields::from(proxy->value);
  const bool is_private_copy =
      is_ours && fields != nullptr && fields == proxies_[owner].fields && !fields->root.is_shared();
  const Value root =
      fields != nullptr
          ? fields->snapshot(memory, 0)
          : from_python(py::reinterpret_borrow<py::object>(proxy->value), &source.root, memory);
  const Attribute* attributes = proxy->attributes_in(memory.arena);
  if (is_ours && fates_[owner] != Fate::Settled) {
    fates_[owner] = Fate::Settled;
    watchdog_.note_progress();
  }
  return {{root, attributes, source.source}, owner, is_private_copy};
}

bool ScriptBatch::is_held(int index) const {
  const Proxies& proxies = proxies_[index];
  if (!proxies.attached) return false;
  const bool record_has_fields =
      proxies.record->value == reinterpret_cast<PyObject*>(proxies.fields);
  return Py_REFCNT(proxies.record) > 1 ||
         (proxies.fields != nullptr && Py_REFCNT(proxies.fields) > (record_has_fields ? 2 : 1));
}

void ScriptBatch::renew(int index) {
  Proxies& proxies = proxies_[index];
  fates_[index] = Fate::Unseen;
  if (!std::exchange(proxies.attached, false)) return;
  const auto let_go = [](auto*& proxy) {
    const bool still_held = Py_REFCNT(proxy) > 1;
    proxy->detach(still_held);
    if (still_held) Py_CLEAR(proxy);
  };
  let_go(proxies.record);
  if (proxies.fields != nullptr) let_go(proxies.fields);
}

void ScriptBatch::fail(int index, std::string_view code, std::string message) {
  const auto is_its = [&](const auto& entry) { return entry.owner == index; };
  if (fates_[index] != Fate::Unseen) {
    std::erase_if(written_, is_its);
    std::erase_if(rejected_, is_its);
    std::erase_if(events_, is_its);
  }
  rejected_.push_back({work_->records()[index], index, code, std::move(message)});
  fates_[index] = Fate::Settled;
}

void ScriptBatch::take_back_events_of_renewed() {
  std::erase_if(events_, [&](const SentEvent& event) {
    return event.owner != kNone && fates_[event.owner] == Fate::Unseen;
  });
}

void ScriptBatch::finish() {
  for (Written& entry : written_) {
    // Nothing else holds it, so the next stage need not copy it again.
    const Fields* fields = entry.is_private_copy ? proxies_[entry.owner].fields : nullptr;
    if (fields != nullptr && fields->snapshots == 1) entry.record.root.unshare();
    work_->emit(entry.record);
  }
  for (Rejected& entry : rejected_)
    work_->reject(entry.record, entry.code, std::move(entry.message));
  for (const SentEvent& event : events_) work_->emit_event(event.root, event.attributes);
  work_->drop(fates_.size() - std::ranges::count(fates_, Fate::Settled));
}

void ScriptBatch::close() {
  open_batch = nullptr;
  // Whatever happens to one record, the others must still let go of the batch.
  std::exception_ptr failure;
  for (int index = 0; index < std::ssize(fates_); ++index) {
    try {
      renew(index);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  work_ = nullptr;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace headrace::python
