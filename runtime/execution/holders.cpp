#include "runtime/execution/holders.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/execution/checkpointer.h"
#include "runtime/execution/reset.h"
#include "runtime/holding/unfinished_read.h"
#include "runtime/json.h"
#include "runtime/log.h"

namespace headrace {
namespace {

constexpr const char* kEndingKey = "ending";

Json ending_in(const StateStore& store) {
  return Json::parse(store.get(kRunOwner, kEndingKey).value_or("{}"));
}

// The owners that hold records.
std::vector<std::string> holding_in(const StateStore& store) {
  std::vector<std::string> owners = store.owners();
  std::erase_if(owners,
                [&](const std::string& owner) { return !store.get(owner, Holder::kHoldsKey); });
  return owners;
}

}  // namespace

Holders::Holders(const Pipeline& pipeline) : pipeline_(pipeline) {
  for (const PipelineStage& stage : pipeline.user_stages()) {
    if (stage.sound && stage.instance->traits.holds) stages_.push_back(&stage);
  }
}

void Holders::refuse_to_forget(const StateStore& store, const std::filesystem::path& state_folder) {
  const std::filesystem::path folder = state_folder / Holder::kFolder;
  if (!exists(folder) || !ending_in(store).value("only_copy", false)) return;
  const std::vector<std::string> owners = holding_in(store);
  if (owners.empty()) return;
  throw WouldLoseRecords(fmt::format(
      "'{}' holds records whose input cannot be read again. Run the pipeline once as it was, to "
      "the end of its input, which delivers them; or delete {} to give them up",
      stage_of_owner(owners[0]), folder.native()));
}

void Holders::drop_what_a_pipe_left(StateStore& store) const {
  if (!ending_in(store).value("of_one_pipe", false)) return;
  std::vector<std::string> owners = holding_in(store);
  for (const std::string& owner : owners)
    log(Level::Warning, stage_of_owner(owner),
        "what an unfinished run took from its pipe is dropped");
  for (const PipelineStage* stage : stages_) owners.push_back(stage->owner);
  StateChanges changes{{{kRunOwner, kEndingKey}, std::nullopt}};
  for (const std::string& owner : owners) erase_owner(store, owner, changes);
  store.commit(changes);
}

void Holders::resume(const StateStore& store, const Environment& environment) {
  const Traits& origin = pipeline_.stages[0].instance->traits;
  const bool is_pipe = origin.delivery == Delivery::AtMostOnce;
  reads_one_pipe_ = is_pipe && !environment.follow;
  has_only_copy_ = origin.consumes_input || (is_pipe && environment.follow);
  if (environment.restart != Restart::No) return;
  resume_reads(store, environment);
  for (const std::string& owner : holding_in(store)) {
    inherited_ = true;
    if (std::ranges::contains(pipeline_.stages, owner, &PipelineStage::owner)) continue;
    throw std::runtime_error(fmt::format(
        "the stage '{}' holds records from an earlier run, and is no longer in the pipeline. Run "
        "the pipeline once as it was, or read everything again with --fresh",
        stage_of_owner(owner)));
  }
  // Replayed records join those of an unfinished run, which has more to read.
  keeps_holding_ = environment.replay && inherited_;
  const Json ending = ending_in(store);
  if (ending.empty() || !any()) return;
  has_only_copy_ |= inherited_ && ending.value("only_copy", false);
  had_input_ = ending.at("had_input");
  ended_ = std::min(ending.at("ended").get<std::size_t>(), stages_.size());
  resumes_ending_ = is_ending();
  keeps_holding_ &= !is_ending();
  for (std::size_t index = 0; index < ended_; ++index) holder_of(*stages_[index]).end_input(false);
}

void Holders::resume_reads(const StateStore& store, const Environment& environment) {
  for (const std::string& owner : store.owners()) {
    const std::optional<std::string> saved = store.get(owner, kUnfinishedReadKey);
    if (!saved) continue;
    if (owner != pipeline_.stages[0].owner && !environment.replay) {
      throw std::runtime_error(fmt::format(
          "the stage '{}' has given records to an unfinished run, and is no longer in the "
          "pipeline. "
          "Run the pipeline once as it was, or start over with --fresh or `headrace reset`",
          stage_of_owner(owner)));
    }
    must_settle_ = true;
    if (const Json read = Json::parse(*saved); read.contains("copy")) {
      origin_files_.insert(pipeline_.state_folder / Holder::kFolder /
                           read.at("copy").at("name").get<std::string>());
    }
  }
}

void Holders::sweep(const Environment& environment) const {
  std::set<std::filesystem::path> named = origin_files_;
  for (const PipelineStage* stage : stages_) {
    for (auto& file : holder_of(*stage).files()) named.insert(std::move(file));
  }
  std::error_code no_folder;
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(pipeline_.state_folder / Holder::kFolder, no_folder)) {
    if (!named.contains(file)) environment.files->remove(file);
  }
}

bool Holders::fetch_due(Job& job) {
  if (std::exchange(settles_next_, false)) {
    job.chunk.settles = true;
    return true;
  }
  const auto due = std::ranges::find_if(
      stages_, [](const PipelineStage* stage) { return holder_of(*stage).has_due(); });
  if (due != stages_.end()) job.chunk.released_by = (*due)->name;
  return due != stages_.end();
}

bool Holders::end_next() {
  if (keeps_holding_) return false;
  if (ended_ < stages_.size()) {
    holder_of(*stages_[ended_++]).end_input(had_input_);
    return true;
  }
  const bool reading_follows = std::exchange(resumes_ending_, false);
  // Were the last records and the erasure one checkpoint, a restart after its commit would read
  // everything again.
  settles_next_ = !reading_follows && !is_complete_ && std::exchange(must_settle_, false);
  if (settles_next_) return true;
  is_complete_ = !reading_follows;
  ended_ = 0;
  had_input_ = false;
  return false;
}

void Holders::save(StateChanges& changes) {
  if (!any()) return;
  const StateChanges::key_type read{pipeline_.stages[0].owner, kUnfinishedReadKey};
  must_settle_ |= changes.contains(read);
  if (is_complete_) changes[read] = std::nullopt;
  changes[{kRunOwner, kEndingKey}] =
      dump({{"had_input", had_input_},
            {"ended", ended_},
            {"only_copy", has_only_copy_},
            {"of_one_pipe", reads_one_pipe_ && had_input_ && !inherited_}});
}

}  // namespace headrace
