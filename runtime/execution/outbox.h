#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "runtime/stage/stage.h"

namespace headrace {

struct Job;
struct Pipeline;

// Carries destinations' events back into the pipeline, exactly once. An event is saved with the
// checkpoint that makes it true, and erased with the one that covers what was made of it.
class Outbox {
 public:
  static constexpr const char* kOwner = "outbox";

  explicit Outbox(const StateStore& store);

  // `stage` is a destination's name.
  void add(const std::string& stage, Event event, StateChanges& changes);
  // After publishing: what was added so far may now be handed on.
  void release();

  // On the thread that reads. Events that nothing listens to any longer are discarded.
  void hand_over(Job& job, const Pipeline& pipeline);
  bool has_released() const;

 private:
  struct Entry {
    std::string key;  // A number that sorts, and the stage.
    Event event;
  };

  std::uint64_t last_number_ = 0;
  std::vector<Entry> held_;
  mutable std::mutex mutex_;
  std::vector<Entry> released_;
};

}  // namespace headrace
