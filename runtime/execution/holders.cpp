#include "runtime/execution/holders.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/execution/checkpointer.h"
#include "runtime/json.h"

namespace headrace {
namespace {

constexpr const char* kEndingKey = "ending";

}  // namespace

Holders::Holders(const Pipeline& pipeline) : pipeline_(pipeline) {
  for (const PipelineStage& stage : pipeline.user_stages()) {
    if (stage.sound && stage.instance->traits.holds) stages_.push_back(&stage);
  }
}

void Holders::resume(const StateStore& store, const Environment& environment) {
  if (environment.restart != Restart::No) return;
  for (const std::string& owner : store.owners()) {
    if (!store.get(owner, Holder::kHoldsKey)) continue;
    inherited_ = true;
    if (std::ranges::contains(pipeline_.stages, owner, &PipelineStage::owner)) continue;
    throw std::runtime_error(fmt::format(
        "the stage '{}' holds records from an earlier run, and is no longer in the pipeline. Run "
        "the pipeline once as it was, or read everything again with --fresh",
        owner.substr(owner.find('/') + 1)));
  }
  // Replayed records join those of an unfinished run, which has more to read.
  keeps_holding_ = environment.replay && inherited_;
  const std::optional<std::string> saved = store.get(kRunOwner, kEndingKey);
  if (!saved || !any()) return;
  const Json ending = Json::parse(*saved);
  had_input_ = ending.at("had_input");
  ended_ = std::min(ending.at("ended").get<std::size_t>(), stages_.size());
  keeps_holding_ &= !is_ending();
  for (std::size_t index = 0; index < ended_; ++index) holder_of(*stages_[index]).end_input(false);
}

void Holders::sweep(const Environment& environment) const {
  std::set<std::filesystem::path> named;
  for (const PipelineStage* stage : stages_) {
    for (auto& file : holder_of(*stage).files()) named.insert(std::move(file));
  }
  std::error_code no_folder;
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(pipeline_.state_folder / Holder::kFolder, no_folder)) {
    if (!named.contains(file)) environment.files->remove(file);
  }
}

bool Holders::fetch_due(Job& job) const {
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
  ended_ = 0;
  had_input_ = false;
  return false;
}

void Holders::save(StateChanges& changes) const {
  if (any())
    changes[{kRunOwner, kEndingKey}] = dump({{"had_input", had_input_}, {"ended", ended_}});
}

}  // namespace headrace
