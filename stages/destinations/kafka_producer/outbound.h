#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "record/arena.h"

namespace headrace::kafka {

// One batch's messages. It holds their bytes, so that it can outlast the batch.
struct Outbound {
  struct Header {
    std::string_view name;
    std::string_view value;
  };
  struct Entry {
    std::string_view topic;
    std::optional<std::string_view> key;
    std::string_view payload;
    std::span<const Header> headers;
    std::uint32_t record = 0;  // Its place in the stage's input.
    std::uint32_t size = 0;    // Of the key, the payload and the headers.
  };

  Arena arena;
  std::vector<Entry> entries;
};

}  // namespace headrace::kafka
