#pragma once

#include <string>

#include "runtime/state/state_store.h"

// One stage's part of the state.
namespace headrace {

class SavedState {
 public:
  // Nothing is saved, as in a preview or after a reset.
  SavedState() = default;
  SavedState(const StateStore& store, std::string owner)
      : store_(&store), owner_(std::move(owner)) {}

  std::optional<std::string> get(const std::string& key) const {
    return store_ != nullptr ? store_->get(owner_, key) : std::nullopt;
  }
  void each(const std::function<void(std::string_view key, std::string_view value)>& visit) const {
    if (store_ != nullptr) store_->each(owner_, visit);
  }

 private:
  const StateStore* store_ = nullptr;
  std::string owner_;
};

// Changes take effect together, with the checkpoint that covers them.
class StateWriter {
 public:
  StateWriter(StateChanges& changes, const std::string& owner) : changes_(changes), owner_(owner) {}

  void put(const std::string& key, std::string value) {
    changes_[{owner_, key}] = std::move(value);
  }
  void erase(const std::string& key) { changes_[{owner_, key}] = std::nullopt; }

 private:
  StateChanges& changes_;
  const std::string& owner_;
};

}  // namespace headrace
