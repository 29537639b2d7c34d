#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/execution/outbox.h"
#include "runtime/stage/stage.h"

namespace headrace {

// Commits the state and the destinations' output as one: sync, commit, publish.
class Checkpointer {
 public:
  explicit Checkpointer(StateStore& store) : store_(store), outbox_(store) {}

  // `destination` is open.
  void enrol(Destination& destination, std::string owner);
  // Enrols a finisher for each destination that is in the state, and not yet enrolled.
  void enrol_absent(const Environment& environment);
  // With the next checkpoint, erases the state of all that are not enrolled.
  void forget_the_rest();

  // Both take effect with the next checkpoint.
  void add(StateChanges& changes);
  void add(std::vector<std::function<void()>>& actions);

  void take(bool finishing);
  Outbox& outbox() { return outbox_; }
  // Called as soon as a checkpoint is durable, whatever fails after that.
  std::function<void()> on_commit;

 private:
  struct Member {
    Destination* destination;
    std::string owner;
  };

  bool is_enrolled(const std::string& owner) const;

  StateStore& store_;
  Outbox outbox_;
  std::vector<Member> members_;
  std::vector<std::unique_ptr<Destination>> finishers_;
  StateChanges changes_;
  std::vector<std::function<void()>> actions_;
};

// Publishes all that the last checkpoint covers, and removes output that it does not. With
// `Restart::Reset` it also forgets every position.
void settle(StateStore& store, const Environment& environment);

}  // namespace headrace
