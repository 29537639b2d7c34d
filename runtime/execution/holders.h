#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "runtime/execution/job.h"
#include "runtime/pipeline/pipeline.h"
#include "runtime/stage/holder.h"

namespace headrace {

inline Holder& holder_of(const PipelineStage& stage) {
  return static_cast<Holder&>(*stage.instance);
}

// The holders of a run, for the thread that reads. At the end of the input they are emptied one by
// one, upstream first. A run that is cut off in that finishes it before it reads anything new.
class Holders {
 public:
  explicit Holders(const Pipeline& pipeline);

  bool any() const { return !stages_.empty(); }

  // Before a restart. Throws if records are held whose input cannot be read again.
  static void refuse_to_forget(const StateStore& store, const std::filesystem::path& state_folder);
  // Before the stages are open. What an unfinished run took from a pipe is no part of the next one.
  void drop_what_a_pipe_left(StateStore& store) const;
  // Once the stages are open. Throws if the state has records for a stage that is gone.
  void resume(const StateStore& store, const Environment& environment);
  // After a checkpoint, and before any job: deletes the spill files that the state does not name.
  void sweep(const Environment& environment) const;

  // Makes an empty job fetch what is due, if anything is.
  bool fetch_due(Job& job);
  void note_input() { had_input_ = true; }
  bool is_ending() const { return ended_ > 0; }
  // With no job under way: ends the next one's input. False once all are through.
  bool end_next();
  // Whether records that an earlier run took are among those that this one gives.
  bool inherited() const { return inherited_; }
  // After the origin has added its own changes.
  void save(StateChanges& changes);

 private:
  void resume_reads(const StateStore& store, const Environment& environment);

  const Pipeline& pipeline_;
  std::vector<const PipelineStage*> stages_;
  std::size_t ended_ = 0;
  bool had_input_ = false;
  bool inherited_ = false;
  bool keeps_holding_ = false;
  bool has_only_copy_ = false;
  bool reads_one_pipe_ = false;

  // For `kUnfinishedReadKey`.
  std::set<std::filesystem::path> origin_files_;
  bool resumes_ending_ = false;  // Reading follows this ending.
  bool must_settle_ = false;     // Before the key is erased.
  bool settles_next_ = false;
  bool is_complete_ = false;
};

}  // namespace headrace
