#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/execution/outbox.h"
#include "runtime/execution/transactions.h"
#include "runtime/stage/stage.h"

namespace headrace {

// In the state: the run's own entries, and the one that a reset leaves for the next run.
constexpr const char* kRunOwner = "run";
constexpr const char* kWasResetKey = "was_reset";

// A stage's name, from its name in the state.
std::string stage_of_owner(const std::string& owner);
// Adds the erasure of all that `owner` has in the store to `changes`.
void erase_owner(const StateStore& store, const std::string& owner, StateChanges& changes);

// Commits the state and the destinations' output as one: sync, commit, publish.
class Checkpointer {
 public:
  Checkpointer(StateStore& store, const Transactions& transactions)
      : store_(store), outbox_(store), transactions_(transactions) {}

  // `destination` is open.
  void enrol(Destination& destination, std::string owner);
  // Enrols a finisher for each destination that is in the state, and not yet enrolled.
  void enrol_absent(const Environment& environment);
  // With the next checkpoint, erases the state of all that are not enrolled.
  void forget_the_rest();

  // Both take effect with the next checkpoint.
  void add(StateChanges& changes);
  void add(Chunk::Actions& actions);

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
  const Transactions& transactions_;
  std::vector<Member> members_;
  std::vector<std::unique_ptr<Destination>> finishers_;
  StateChanges changes_;
  Chunk::Actions actions_;
  // For each of the latest checkpoints, until all of its records are visible.
  std::deque<Chunk::Actions::List> awaiting_publication_;
};

// Publishes all that the last checkpoint covers, and removes output that it does not. With
// `Restart::Reset` it also forgets every position; without, it leaves a pending checkpoint alone.
void settle(StateStore& store, const Environment& environment);

}  // namespace headrace
