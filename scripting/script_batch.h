#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "runtime/stage/work.h"
#include "scripting/interpreter.h"
#include "scripting/watchdog.h"

namespace headrace::python {

struct Fields;
struct RecordProxy;

// One batch as a script sees it, through `records`, `output` and `error`. It keeps account of
// what the script did with each record. The batch's own records are never changed, so any of them
// can be offered again, or rejected as it arrived.
class ScriptBatch {
 public:
  static constexpr int kNone = -1;
  enum class Fate : std::uint8_t { Unseen, Seen, Settled };

  // Returns the type of `records`.
  static py::handle make_types();
  // `output` and `error`, which serve whichever batch is open.
  static py::dict api();
  // Adds a copy to the open batch. False if there is none.
  static bool send_event(py::handle event);

  explicit ScriptBatch(Watchdog& watchdog) : watchdog_(watchdog) {}
  ScriptBatch(const ScriptBatch&) = delete;
  ScriptBatch& operator=(const ScriptBatch&) = delete;
  ~ScriptBatch();

  void open(Work& work);
  // A `records` that holds these. Any earlier one stops working.
  py::object offer(std::span<const int> indexes);
  py::object record(int index);

  // The record that the script had in hand last, or `kNone`.
  int current() const { return current_; }
  Fate fate(int index) const { return fates_[index]; }
  // Whether the script has kept it somewhere, such as in a list.
  bool is_held(int index) const;
  // Forgets what the script did to the record.
  void renew(int index);
  // Takes back whatever the script wrote for the record, and rejects it.
  void fail(int index, std::string_view code, std::string message);
  // The script will send them again, when it is offered those records again.
  void take_back_events_of_renewed();

  // Hands the results to the runtime.
  void finish();
  // Leaves nothing in Python that points into the batch.
  void close();
  Work* work() const { return work_; }

 private:
  friend struct Slots;

  struct Proxies {
    RecordProxy* record = nullptr;
    Fields* fields = nullptr;
    bool attached = false;
  };
  struct Written {
    Record record;
    int owner;
    bool is_private_copy;  // Of the owner's fields, made when the script changed them.
  };
  struct Rejected {
    Record record;
    int owner;
    std::string_view code;
    std::string message;
  };
  struct SentEvent {
    Value root;
    const Attribute* attributes;
    int owner;
  };

  void check_watchdog() const;
  Written settle(PyObject* object);

  Watchdog& watchdog_;
  Work* work_ = nullptr;
  std::span<const int> offered_;
  std::uint64_t offer_number_ = 0;
  int current_ = kNone;
  std::vector<Fate> fates_;
  // Reused from batch to batch, unless the script keeps one. Each thread has its own, so that they
  // stay in one core's cache.
  std::map<std::thread::id, std::vector<Proxies>> pools_;
  std::span<Proxies> proxies_;
  std::vector<Written> written_;
  std::vector<Rejected> rejected_;
  std::vector<SentEvent> events_;
};

}  // namespace headrace::python
