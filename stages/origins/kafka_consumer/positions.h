#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <optional>

#include "runtime/state/stage_state.h"
#include "stages/origins/kafka_consumer/member.h"

namespace headrace::kafka {

// How far each assigned partition is read.
//
// An instance's own position can be ahead of the group's, which waits for files to be published.
// It is trusted only if the last message read is still the same, since a topic can be made anew.
class Positions {
 public:
  struct Options {
    std::string key_prefix;       // In the state. It names the cluster and the group.
    std::optional<Offsets> ends;  // For a finite run.
    bool starts_at_latest = false;
  };
  Positions(Member& member, Options options, const SavedState& saved);

  void assign(const Offsets& group_offsets);
  void revoke(const Offsets& partitions);

  // The message's source name, or null if it is not to be read.
  const std::string* take(const rd_kafka_message_t& message);
  void take_end_of_partition(const rd_kafka_message_t& notice);
  // A finite run has reached the end of each.
  bool all_done() const;
  Offsets unfinished() const;

  // Saves those that moved since the last call, and returns them.
  Offsets save(StateWriter& state);

 private:
  struct Mark {
    std::int64_t next = -1;
    std::int64_t last = -1;  // The last message read. Transactions leave gaps after it.
    std::uint64_t digest = 0;
  };
  struct Position {
    Partition partition;
    std::string name;
    Mark mark;
    std::int64_t end;
    std::int64_t group_offset;
    bool unconfirmed = false;
    bool moved = false;
    bool caught_up = false;
    bool done = false;
  };

  Position* position_of(const rd_kafka_message_t& message);
  void confirm(Position& position, bool is_same);
  void finish_if_at(std::int64_t offset, Position& position);

  Member& member_;
  Options options_;
  std::map<std::string, Mark, std::less<>> saved_;  // By partition name.
  std::map<Partition, Position> assigned_;
  absl::flat_hash_map<std::pair<const void*, std::int32_t>, Position*> by_handle_;
};

}  // namespace headrace::kafka
