#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/reader.h"
#include "runtime/settings/settings.h"
#include "runtime/stage/outage.h"
#include "runtime/stage/stop_signal.h"
#include "runtime/stage/transaction.h"
#include "runtime/stage/work.h"
#include "runtime/state/stage_state.h"

// The stage API. A stage's constructor takes `Settings&`, reads them, and touches nothing else.
// An exception from any other method fails the run, which then resumes from its last checkpoint.
namespace headrace {

struct OutputFolder {
  std::filesystem::path root;
  std::string sample_name;  // Like the names of the files written there.
  bool has_subfolders = false;
};

// What a crash does to the records that pass through an origin or a destination.
enum class Delivery : std::uint8_t {
  ExactlyOnce,
  Idempotent,  // A record may be written again, to no effect.
  AtLeastOnce,
  AtMostOnce,  // The origin cannot go back, so an outage ends the run.
};

// What a stage says about fields before the run, so that a mismatch shows in validation.
struct FieldUse {
  std::vector<FieldPath> needs;
  std::vector<FieldPath> adds;
  // What becomes of its input's other fields. With `Unknown`, it may add any as well.
  enum class Others : std::uint8_t { Unknown, Kept, Dropped } others = Others::Unknown;
  // All that it looks at, for a processor that passes records on as they came, or with `Dropped`
  // makes new ones. The origin can then leave out what nobody looks at.
  std::optional<std::vector<FieldPath>> reads;
};

// What the runtime must know about a configured stage.
struct Traits {
  // A lone output has no name.
  std::vector<std::string> outputs{""};
  // It also has the output `events`, which need not be linked.
  bool has_events = false;
  // The processor keeps state, so it takes one batch at a time, in source order,
  bool ordered = false;
  // and with this, only on the thread that opened it.
  bool one_thread = false;
  // Fields that it masks, which must then be hidden wherever else they could show.
  std::vector<FieldPath> hides;
  // Fields that it sets, with those that each is made from, so that hiding can be traced back.
  std::vector<std::pair<FieldPath, std::vector<FieldPath>>> derives;
  FieldUse fields;
  std::optional<OutputFolder> writes;

  // The processor asks a server, so a test case needs a stand-in for it.
  bool asks_server = false;
  // The processor is a `Holder`.
  bool holds = false;
  // It has a result only at the end of the input, so the run cannot follow for ever,
  bool needs_end = false;
  // unless a stage with this can end it.
  bool ends_run = false;
  // The destination replaces its earlier output in `conclude`. Every run of its pipeline is then a
  // fresh one, so what an unfinished run wrote is of no use.
  bool replaces = false;
  // The origin cannot read the same input twice, as when it deletes what it has read.
  bool consumes_input = false;
  // For this origin no records are a result, as for a query, and not a lack of input.
  bool always_has_input = false;

  // The destination learns only as it writes that a record is refused, as by a server, so `write`
  // may reject records. Its pipeline gets larger batches, since each costs a round trip.
  bool may_refuse = false;
  // The destination pays for each of many places in each batch, so its pipeline's are larger too.
  bool scatters = false;
  // Names the destination's transaction, without any secret. Those with the same name share it.
  std::string transaction;
  // That transaction also moves the origin's position, so it commits after all others.
  bool commits_position = false;
  bool keeps_records = true;  // False for a destination that discards them.
  Delivery delivery = Delivery::ExactlyOnce;
  // Why it is one of the last two.
  std::string_view delivery_reason;
  // The origin shares its input with other instances, and a part can move between them.
  bool shares_input = false;
};

enum class Restart : std::uint8_t {
  No,
  Reset,  // Everything is read again, and earlier output stays.
  Fresh,  // Everything is read again, and replaces earlier output.
};

// The run in which a stage takes part. It outlives the stage's `close`.
struct Environment {
  FileSystem* files = &FileSystem::real();
  const StopSignal* stop = nullptr;
  bool follow = false;
  bool preview = false;  // Nothing may be written, moved or deleted.
  bool replay = false;   // The records are the originals of earlier errors.
  Restart restart = Restart::No;
  std::size_t chunk_bytes = std::size_t{128} << 10;
  std::filesystem::path state_folder;
  std::vector<OutputFolder> output_folders;
  std::map<std::string, Value, std::less<>> parameters;
  // Tells this state folder from any other, and outlasts a reset. Only with a transaction.
  std::string instance;

  bool stop_requested() const { return stop != nullptr && stop->requested(); }
  // The run's one `T` for `key`, such as a connection. Only while stages are being opened.
  template <typename T, typename Make>
  std::shared_ptr<T> shared(const std::string& key, Make make) const {
    std::shared_ptr<void>& entry = shared_objects[key];
    if (!entry) entry = make();
    return std::static_pointer_cast<T>(entry);
  }
  mutable std::map<std::string, std::shared_ptr<void>> shared_objects;
};

struct Opening {
  const Environment& environment;
  std::string name;
  SavedState saved;                // Readable during `open` only.
  Access access = Access::Shared;  // For the files that it writes.
  bool wants_events = false;
  // The first run after a reset, or a fresh one. For an origin whose position is also elsewhere.
  bool starts_over = false;
};

// Thrown by a stage that gives up its batch because the run was asked to stop.
struct Interrupted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Stage {
 public:
  virtual ~Stage() = default;

  // Once the pipeline is loaded, for a stage whose traits depend on the others. The origin is
  // first.
  virtual void meet(std::span<Stage* const> /*stages*/) {}
  // For `validate --connect`: throws if a folder or server cannot be used. Changes nothing.
  virtual void check_connection() const {}
  virtual void open(const Opening& /*opening*/) {}
  // After a successful `open`, however the run ends.
  virtual void close() {}

  Traits traits;
};

// A record about the run itself, as a JSON object with a `type`.
using Event = std::string;

// What an origin hands over: bytes that end on a record boundary, or ready records.
struct Chunk {
  Batch batch;
  std::shared_ptr<const Decoder> decoder;  // Null if there is nothing to decode.
  DecoderState decoder_state = 0;
  // They count as coming before and after the chunk's records.
  std::vector<Event> events_before;
  std::vector<Event> events_after;
  // In a replay: the stages that rejected this record, while others delivered it.
  std::vector<std::string> only_through;
  // The holder that let these records go. They start at its output, and not at the origin's.
  std::string released_by;
  // A checkpoint follows this chunk at once, and closes and publishes all output.
  bool settles = false;

  // These run in source order, while reading goes on.
  struct Actions {
    using List = std::vector<std::function<void()>>;
    List before_checkpoint;  // The chunk's records are written, and their checkpoint is next.
    List after_checkpoint;   // They are durable.
    List after_publishing;   // They, and all before them, are also visible.
  } actions;
};

struct OriginProgress {
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_known = 0;
  std::uint64_t files_read = 0;
  std::uint64_t files_skipped = 0;  // An earlier run read them.
  std::uint64_t files_failed = 0;
  std::uint64_t files_ignored = 0;  // Their names do not match, or mark them as in progress.
};

// Called on one thread at a time.
class Origin : public Stage {
 public:
  enum class Reading : std::uint8_t { Chunk, NothingYet, End };

  // Does not wait. The position after the chunk goes to `state`.
  virtual Reading read(Chunk& chunk, StateWriter& state) = 0;
  // Returns when there may be more to read, when the run must stop, or after `longest`.
  virtual void wait(std::chrono::milliseconds longest) = 0;
  // A checkpoint will follow `chunk`, which is the last one read, or empty.
  virtual void mark_checkpoint(Chunk& /*chunk*/, StateWriter& /*state*/) {}
  // Someone is waiting for what was read to be durable, so the next checkpoint should not wait.
  virtual bool wants_checkpoint() const { return false; }
  virtual OriginProgress progress() const { return {}; }
  virtual std::shared_ptr<const Reader> reader() const = 0;
  // Forgets that it read the sources whose name or path matches the glob, and returns their paths.
  virtual std::vector<std::string> forget(const std::string& /*glob*/, StateWriter& /*state*/) {
    return {};
  }
};

class Processor : public Stage {
 public:
  // Runs on many threads at once, unless `traits.ordered`.
  virtual void process(Work& work) = 0;
  // For an ordered processor: its state after the last batch that it took.
  virtual void save(StateWriter& /*state*/) {}
};

// A checkpoint calls `sync` on every destination, commits the state, and then calls `publish`.
class Destination : public Stage {
 public:
  // Runs on many threads at once, also in a preview, where it is never opened. It rejects or
  // drops the records that it will not write; the rest count as written.
  virtual void prepare(Work& work) const = 0;
  // In source order. It may reject records only with `traits.may_refuse`.
  virtual void write(Work& /*work*/) {}
  // With `traits.transaction`, and before `open`: connects, or joins through `Environment::shared`.
  virtual std::shared_ptr<Transaction> transaction(const Environment& /*environment*/) {
    return nullptr;
  }
  // With `traits.replaces`, at the end of the input, when all has been written and synced. One more
  // checkpoint follows, which swaps the result in, or without `succeeded` discards it. A run that
  // is stopped or fails does not get here, and must leave the earlier result as it was.
  virtual void conclude(bool /*succeeded*/) {}
  // Makes all that was written durable. With `finishing`, it also ends each open file.
  virtual void sync(StateWriter& /*state*/, bool /*finishing*/) {}
  // After `sync`: events that are true once this checkpoint is published.
  virtual std::vector<Event> take_events() { return {}; }
  // Makes committed output visible. Must be safe to finish after a crash.
  virtual void publish() {}
  // After `publish`: how many of the latest checkpoints have records that are not yet visible.
  virtual std::uint64_t unpublished_checkpoints() const { return 0; }
};

}  // namespace headrace
