#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "formats/reader.h"
#include "runtime/settings/settings.h"
#include "runtime/stage/stop_signal.h"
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

// What the runtime must know about a configured stage.
struct Traits {
  // A lone output has no name.
  std::vector<std::string> outputs{""};
  // An origin or destination also has the output `events`, which need not be linked.
  bool has_events = false;
  // The processor keeps state, so it takes one batch at a time, in source order,
  bool ordered = false;
  // and with this, only on the thread that opened it.
  bool one_thread = false;
  // Fields that it masks, which must then be hidden wherever else they could show.
  std::vector<FieldPath> hides;
  // Fields that it sets, with those that each is made from, so that hiding can be traced back.
  std::vector<std::pair<FieldPath, std::vector<FieldPath>>> derives;
  std::optional<OutputFolder> writes;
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
  Restart restart = Restart::No;
  std::size_t chunk_bytes = std::size_t{256} << 10;
  std::vector<OutputFolder> output_folders;
  std::map<std::string, Value, std::less<>> parameters;
};

struct Opening {
  const Environment& environment;
  std::string name;
  SavedState saved;                // Readable during `open` only.
  Access access = Access::Shared;  // For the files that it writes.
  bool wants_events = false;
};

// Thrown by a stage that gives up its batch because the run was asked to stop.
struct Interrupted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Stage {
 public:
  virtual ~Stage() = default;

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
  // Runs once a checkpoint has made this chunk's records durable, while reading goes on.
  std::vector<std::function<void()>> after_checkpoint;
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
  // In source order.
  virtual void write(Work& /*work*/) {}
  // Makes all that was written durable. With `finishing`, no more will come.
  virtual void sync(StateWriter& /*state*/, bool /*finishing*/) {}
  // After `sync`: events that are true once this checkpoint is published.
  virtual std::vector<Event> take_events() { return {}; }
  // Makes committed output visible. Must be safe to finish after a crash.
  virtual void publish() {}
};

}  // namespace headrace
