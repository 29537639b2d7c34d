#include "runtime/execution/transactions.h"

#include "runtime/pipeline/guarantee.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "runtime/json.h"

namespace headrace {
namespace {

constexpr const char* kInstance = "instance";
constexpr const char* kPending = "pending";

Json::binary_t bytes_of(std::string_view text) {
  return Json::binary_t(std::vector<std::uint8_t>(text.begin(), text.end()));
}

std::string text_of(const Json& bytes) {
  return {bytes.get_binary().begin(), bytes.get_binary().end()};
}

std::string pack(const std::string& name, const std::string& receipt, const StateChanges& changes) {
  Json entries = Json::array();
  for (const auto& [place, value] : changes) {
    entries.push_back(Json::array(
        {bytes_of(place.first), bytes_of(place.second), value ? Json(bytes_of(*value)) : Json()}));
  }
  std::string packed;
  Json::to_cbor(
      {{"name", bytes_of(name)}, {"receipt", bytes_of(receipt)}, {"changes", std::move(entries)}},
      packed);
  return packed;
}

StateChanges unpack(const Json& entries) {
  StateChanges changes;
  for (const Json& entry : entries) {
    changes[{text_of(entry[0]), text_of(entry[1])}] =
        entry[2].is_null() ? std::nullopt : std::optional(text_of(entry[2]));
  }
  return changes;
}

std::string instance_of(StateStore& store) {
  if (auto saved = store.get(Transactions::kOwner, kInstance)) return *saved;
  std::random_device random;
  std::string id = fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
  store.commit({{{Transactions::kOwner, kInstance}, id}});
  return id;
}

}  // namespace

void Transactions::begin(const Pipeline& pipeline, Environment& environment, StateStore& store) {
  for (std::string& name : transactions_in(pipeline)) {
    environment.instance = instance_of(store);
    std::shared_ptr<Transaction> transaction;
    for (const PipelineStage& stage : pipeline.stages) {
      if (stage.instance->traits.transaction == name)
        transaction = stage.destination().transaction(environment);
    }
    all_.push_back({std::move(name), std::move(transaction)});
  }
}

bool Transactions::has_pending(const StateStore& store) {
  return store.get(kOwner, kPending).has_value();
}

bool Transactions::resolve_pending(StateStore& store, bool may_forget) const {
  const std::optional<std::string> saved = store.get(kOwner, kPending);
  if (!saved) return false;
  const Json pending = Json::from_cbor(*saved);
  const std::string name = text_of(pending.at("name"));
  const auto decider = std::ranges::find(all_, name, &Named::name);
  if (decider == all_.end() && !may_forget) {
    throw std::runtime_error(fmt::format(
        "the last run ended while it committed to {}, which this run does not use. Run the "
        "pipeline once as it was, or start over with `headrace reset`",
        name));
  }
  const bool keep =
      decider != all_.end() && decider->transaction->was_committed(text_of(pending.at("receipt")));
  StateChanges changes = keep ? unpack(pending.at("changes")) : StateChanges();
  changes[{kOwner, kPending}] = std::nullopt;
  store.commit(changes);
  return keep;
}

void Transactions::commit(StateChanges& changes, StateStore& store) const {
  std::vector<std::pair<const Named*, std::string>> ready;
  for (const Named& named : all_) {
    std::string receipt = named.transaction->prepare();
    if (!receipt.empty()) ready.emplace_back(&named, std::move(receipt));
  }
  for (const auto& [named, receipt] : ready) {
    if (named == ready.back().first) {
      store.commit({{{kOwner, kPending}, pack(named->name, receipt, changes)}});
      changes[{kOwner, kPending}] = std::nullopt;
    }
    named->transaction->commit();
  }
  store.commit(changes);
}

bool Transactions::is_due() const {
  return std::ranges::any_of(all_, [](const Named& named) { return named.transaction->is_due(); });
}

}  // namespace headrace
