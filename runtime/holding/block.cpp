#include "runtime/holding/block.h"

namespace headrace {

// An entry starts with its layout's number, or with 0 and a new layout.
void BlockWriter::add(const Entry& entry) {
  bool is_new = false;
  if (last_number_ == 0 || entry.layout != last_layout_) {
    last_layout_ = entry.layout;
    const auto [known, added] = numbers_.try_emplace(last_layout_, numbers_.size() + 1);
    last_number_ = known->second;
    is_new = added;
  }
  pack_number(is_new ? 0 : last_number_, block_);
  if (is_new) pack_text(entry.layout, block_);
  pack_text(entry.key, block_);
  pack_text(entry.payload, block_);
}

bool BlockReader::next(Entry& entry) {
  if (rest_.rest().empty()) return false;
  const std::uint64_t number = rest_.number();
  if (number > layouts_.size()) Unpacker::fail();
  if (number == 0) layouts_.push_back(rest_.text());
  layout_number_ = (number == 0 ? layouts_.size() : number) - 1;
  entry.layout = layouts_[layout_number_];
  entry.key = rest_.text();
  entry.payload = rest_.text();
  return true;
}

}  // namespace headrace
