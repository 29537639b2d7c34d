#include "runtime/execution/reset.h"

#include <algorithm>

#include "runtime/execution/checkpointer.h"
#include "runtime/execution/holders.h"
#include "runtime/execution/open_stages.h"

namespace headrace {

std::vector<std::string> reset_files(const Pipeline& pipeline,
                                     const std::vector<std::string>& globs) {
  const Environment environment = environment_for(pipeline, {});
  StateStore store(pipeline.state_folder, *environment.files, false);
  const PipelineStage& stage = pipeline.stages[0];
  OpenStages open;
  open.open(stage, {environment, stage.name, SavedState(store, stage.owner)});
  StateChanges changes;
  StateWriter state(changes, stage.owner);
  std::vector<std::string> forgotten;
  for (const std::string& glob : globs)
    std::ranges::move(stage.origin().forget(glob, state), std::back_inserter(forgotten));
  store.commit(changes);
  return forgotten;
}

void reset_state(const std::filesystem::path& state_folder, FileSystem& files) {
  StateStore store(state_folder, files, true);
  Holders::refuse_to_forget(store, state_folder);
  settle(store, {.files = &files, .restart = Restart::Reset});
  std::filesystem::remove_all(state_folder / Holder::kFolder);
}

}  // namespace headrace
