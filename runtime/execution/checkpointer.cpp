#include "runtime/execution/checkpointer.h"

#include <algorithm>

#include "runtime/stage/catalogue.h"

namespace headrace {

void Checkpointer::enrol(Destination& destination, std::string owner) {
  members_.push_back({&destination, std::move(owner)});
}

bool Checkpointer::is_enrolled(const std::string& owner) const {
  return std::ranges::find(members_, owner, &Member::owner) != members_.end();
}

void Checkpointer::enrol_absent(const Environment& environment) {
  for (const std::string& owner : store_.owners()) {
    const std::size_t slash = owner.find('/');
    const auto type = catalogue().find(owner.substr(0, slash));
    if (type == catalogue().end() || type->second.make_finisher == nullptr) continue;
    if (is_enrolled(owner)) continue;
    Destination& finisher = *finishers_.emplace_back(type->second.make_finisher());
    finisher.open({environment, owner.substr(slash + 1), SavedState(store_, owner)});
    enrol(finisher, owner);
  }
}

void Checkpointer::forget_the_rest() {
  for (const std::string& owner : store_.owners()) {
    if (is_enrolled(owner) || owner == Outbox::kOwner) continue;
    store_.each(owner, [&](std::string_view key, std::string_view /*value*/) {
      StateWriter(changes_, owner).erase(std::string(key));
    });
  }
}

void Checkpointer::add(StateChanges& changes) {
  for (auto& [name, value] : changes) changes_[name] = std::move(value);
}

void Checkpointer::add(std::vector<std::function<void()>>& actions) {
  std::ranges::move(actions, std::back_inserter(actions_));
}

void Checkpointer::take(bool finishing) {
  for (const Member& member : members_) {
    StateWriter state(changes_, member.owner);
    member.destination->sync(state, finishing);
    for (Event& event : member.destination->take_events()) {
      outbox_.add(member.owner.substr(member.owner.find('/') + 1), std::move(event), changes_);
    }
  }
  store_.commit(changes_);
  changes_.clear();
  if (on_commit) on_commit();
  for (const Member& member : members_) member.destination->publish();
  outbox_.release();
  for (const std::function<void()>& action : std::exchange(actions_, {})) action();
}

void settle(StateStore& store, const Environment& environment) {
  Checkpointer checkpointer(store);
  checkpointer.enrol_absent(environment);
  if (environment.restart != Restart::No) checkpointer.forget_the_rest();
  checkpointer.take(false);
}

}  // namespace headrace
