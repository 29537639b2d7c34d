#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "expr/expression.h"
#include "record/batch.h"

namespace headrace {

class Redactor;
struct Job;

struct Rejection {
  Record record;
  std::uint32_t stage = 0;
  std::string_view code;  // A literal.
  std::string message;
  bool unreadable = false;  // There is only a piece of input, and no record.
};

// What a stage keeps with a batch from one use to the next, such as buffers.
struct Scratch {
  virtual ~Scratch() = default;
};

// One stage's view of one batch. Each record must be emitted, dropped or rejected; the runtime
// fails the run if the counts fall short.
class Work {
 public:
  Work(Job& job, std::uint32_t stage, std::span<std::vector<Record>> outputs,
       const Redactor& redactor, std::vector<Record>* events = nullptr);

  // In source order. The stage may change them in place.
  std::vector<Record>& records() { return records_; }
  Batch& batch() { return evaluation.batch; }
  Memory& memory() { return evaluation.batch.memory; }

  // To emit a record twice, emit `record.share()`.
  void emit(const Record& record, std::size_t output = 0) { outputs_[output].emplace_back(record); }
  void drop(std::size_t count = 1) { dropped_ += count; }
  // The message may quote values whole: masked ones are hidden later.
  void reject(Record record, std::string_view code, std::string message);

  // For a processor with `traits.has_events`. An event stands for no record, so it is not among
  // the stage's counts. It is discarded if nothing listens.
  void emit_event(Value root, const Attribute* attributes);

  // Ends the run as finished, once the batches under way are through.
  void finish_run();

  // For text that leaves the pipeline by another way than a record, such as a script's log.
  std::string hide_masked_values(std::string text);

  template <typename T>
  T& scratch() {
    if (!scratch_) scratch_ = std::make_unique<T>();
    return static_cast<T&>(*scratch_);
  }

  std::size_t dropped() const { return dropped_; }

  Evaluation evaluation;

 private:
  Job& job_;
  std::uint32_t stage_;
  std::vector<Record>& records_;
  std::span<std::vector<Record>> outputs_;
  std::vector<Record>* events_;
  std::unique_ptr<Scratch>& scratch_;
  const Redactor& redactor_;
  std::shared_ptr<class HiddenValues> hidden_;
  std::size_t dropped_ = 0;
};

}  // namespace headrace
