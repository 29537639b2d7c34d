#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/pipeline/pipeline.h"
#include "runtime/state/state_store.h"

namespace headrace {

// The destinations' transactions, and how they commit together with the state.
//
// Only one commit can decide a checkpoint. The others come before it, so that a crash between
// them repeats their records, and loses none.
class Transactions {
 public:
  // Connects, and sets `environment.instance` first.
  void begin(const Pipeline& pipeline, Environment& environment, StateStore& store);
  // Keeps or forgets a checkpoint that the last run left pending. True if it was kept.
  bool resolve_pending(StateStore& store, bool may_forget) const;
  static bool has_pending(const StateStore& store);

  void commit(StateChanges& changes, StateStore& store) const;
  bool is_due() const;

  static constexpr const char* kOwner = "transactions";

 private:
  struct Named {
    std::string name;
    std::shared_ptr<Transaction> transaction;
  };
  std::vector<Named> all_;
};

}  // namespace headrace
