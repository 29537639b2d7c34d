#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "runtime/stage/stage.h"

namespace headrace {

// A processor that keeps records until their window closes or the input ends. Those that `process`
// neither emits, drops nor rejects count as held, and must be in what `save` saves.
class Holder : public Processor {
 public:
  // In its state while it holds anything, so that a run without the stage can refuse to start.
  static constexpr const char* kHoldsKey = "holds";
  // In the state folder: the files that holders spill to.
  static constexpr const char* kFolder = "held";

  Holder() { traits.holds = traits.ordered = true; }

  // After each batch, also an empty one, of which there is one a second.
  virtual void advance() {}
  // No batch is under way. All that it holds becomes due. `had_input` is false if the run found
  // nothing new to read.
  virtual void end_input(bool had_input) = 0;
  // On any thread.
  virtual bool has_due() const { return false; }

  struct Released {
    std::uint64_t held = 0;    // How many records it no longer holds,
    std::uint64_t merged = 0;  // and how many of them have no record of their own in the block.
  };
  // Writes about `bytes` of due records to `block`, with `RecordPacker`. They go to its first
  // output.
  virtual Released release(Buffer& /*block*/, std::size_t /*bytes*/) { return {}; }

  // Those that its state names.
  virtual std::vector<std::filesystem::path> files() const { return {}; }
  // After `save`: those to delete once that state is committed.
  virtual std::vector<std::filesystem::path> take_spent_files() { return {}; }
};

}  // namespace headrace
