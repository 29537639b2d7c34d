#include "runtime/execution/checkpointer.h"

#include <algorithm>

#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

void move_to_end(Chunk::Actions::List& from, Chunk::Actions::List& to) {
  std::ranges::move(from, std::back_inserter(to));
}

void run_all(const Chunk::Actions::List& actions) {
  for (const std::function<void()>& action : actions) action();
}

}  // namespace

std::string stage_of_owner(const std::string& owner) { return owner.substr(owner.find('/') + 1); }

void erase_owner(const StateStore& store, const std::string& owner, StateChanges& changes) {
  store.each(owner, [&](std::string_view key, std::string_view /*value*/) {
    StateWriter(changes, owner).erase(std::string(key));
  });
}

void Checkpointer::enrol(Destination& destination, std::string owner) {
  members_.push_back({&destination, std::move(owner)});
}

bool Checkpointer::is_enrolled(const std::string& owner) const {
  return std::ranges::contains(members_, owner, &Member::owner);
}

void Checkpointer::enrol_absent(const Environment& environment) {
  for (const std::string& owner : store_.owners()) {
    const std::size_t slash = owner.find('/');
    const auto type = catalogue().find(owner.substr(0, slash));
    if (type == catalogue().end() || type->second.make_finisher == nullptr) continue;
    if (is_enrolled(owner)) continue;
    Destination& finisher = *finishers_.emplace_back(type->second.make_finisher());
    finisher.open({environment, stage_of_owner(owner), SavedState(store_, owner)});
    enrol(finisher, owner);
  }
}

void Checkpointer::forget_the_rest() {
  for (const std::string& owner : store_.owners()) {
    if (is_enrolled(owner) || owner == Outbox::kOwner || owner == Transactions::kOwner) continue;
    erase_owner(store_, owner, changes_);
  }
}

void Checkpointer::add(StateChanges& changes) {
  for (auto& [name, value] : changes) changes_[name] = std::move(value);
}

void Checkpointer::add(Chunk::Actions& actions) {
  move_to_end(actions.before_checkpoint, actions_.before_checkpoint);
  move_to_end(actions.after_checkpoint, actions_.after_checkpoint);
  move_to_end(actions.after_publishing, actions_.after_publishing);
}

void Checkpointer::take(bool finishing) {
  Chunk::Actions actions = std::exchange(actions_, {});
  run_all(actions.before_checkpoint);
  for (const Member& member : members_) {
    StateWriter state(changes_, member.owner);
    member.destination->sync(state, finishing);
    for (Event& event : member.destination->take_events()) {
      outbox_.add(stage_of_owner(member.owner), std::move(event), changes_);
    }
  }
  transactions_.commit(changes_, store_);
  changes_.clear();
  if (on_commit) on_commit();
  std::uint64_t unpublished = 0;
  for (const Member& member : members_) {
    member.destination->publish();
    unpublished = std::max(unpublished, member.destination->unpublished_checkpoints());
  }
  outbox_.release();
  run_all(actions.after_checkpoint);
  awaiting_publication_.push_back(std::move(actions.after_publishing));
  for (; awaiting_publication_.size() > unpublished; awaiting_publication_.pop_front())
    run_all(awaiting_publication_.front());
}

void settle(StateStore& store, const Environment& environment) {
  const bool restart = environment.restart != Restart::No;
  if (!restart && Transactions::has_pending(store)) return;
  const Transactions none;
  none.resolve_pending(store, true);
  Checkpointer checkpointer(store, none);
  checkpointer.enrol_absent(environment);
  if (restart) {
    checkpointer.forget_the_rest();
    StateChanges mark{{{kRunOwner, kWasResetKey}, "1"}};
    checkpointer.add(mark);
  }
  checkpointer.take(false);
}

}  // namespace headrace
