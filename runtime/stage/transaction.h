#pragma once

#include <string>

namespace headrace {

// A transaction on a server, which ends with each checkpoint. Destinations may share one.
//
// Its commit decides the checkpoint: the state is first saved as pending, with the receipt. If the
// run ends there, the next one asks `was_committed`, and keeps or forgets that checkpoint.
class Transaction {
 public:
  virtual ~Transaction() = default;

  // After every destination's `sync`. Does all that comes before the commit, and returns a receipt
  // for it, or nothing if there is nothing to commit.
  virtual std::string prepare() = 0;
  // Only after a receipt.
  virtual void commit() = 0;
  // Before any stage is open. The answer must be final: a commit still under way is waited for.
  virtual bool was_committed(const std::string& receipt) = 0;
  // On any thread: it has grown so large or old that a checkpoint should come early.
  virtual bool is_due() const { return false; }
};

}  // namespace headrace
