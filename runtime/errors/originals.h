#pragma once

#include <string>
#include <vector>

#include "runtime/errors/error_records.h"

namespace headrace {

constexpr int kOriginalsVersion = 2;

// Makes what a replay starts from: the input of rejected records as it was read, unmasked.
//
// Neighbours from one source share a record, and with it their attributes and their `head`, such as
// a CSV header. Each of its `pieces`, after that head, is a whole source that holds one record.
class OriginalsWriter {
 public:
  OriginalsWriter(Chunk& chunk, std::vector<Record>& out)
      : chunk_(chunk), out_(out), lines_(chunk) {}

  // In source order. `only_through` names the stages that rejected it, if it was also delivered
  // elsewhere.
  void add(std::uint32_t source, std::span<const Value> only_through);
  void finish();

 private:
  bool joins_group(std::uint32_t source, std::span<const Value> only_through,
                   std::string_view input) const;

  Chunk& chunk_;
  std::vector<Record>& out_;
  LineCounter lines_;
  const Shape* text_shape_ = nullptr;

  // The group in hand.
  std::uint32_t first_source_ = 0;
  Value only_through_;
  std::string_view head_;
  std::vector<Value> pieces_;
};

}  // namespace headrace
