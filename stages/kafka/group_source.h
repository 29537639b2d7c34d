#pragma once

#include <memory>
#include <string>

#include "stages/kafka/offsets.h"

namespace headrace::kafka {

using Membership = std::shared_ptr<rd_kafka_consumer_group_metadata_t>;

// What a consumer shows a producer, so that its offsets can go into the producer's transaction.
struct GroupSource {
  virtual ~GroupSource() = default;

  virtual bool reads(std::string_view topic) const = 0;

  Connection connection;
  std::string group;
  // Set by the producer: the consumer commits nothing itself.
  bool is_transactional = false;

  // Before each checkpoint: the offsets that moved, and the membership that they were read under.
  struct Progress {
    Offsets offsets;
    Membership membership;
  } to_commit;
};

}  // namespace headrace::kafka
