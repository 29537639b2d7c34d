#pragma once

#include <memory>

#include "formats/reader.h"
#include "runtime/holding/block.h"

// Records as entries, with every type, attribute and source position kept.
namespace headrace {

void pack_value(const Value& value, Buffer& out);
// Text points into the bytes.
Value unpack_value(Unpacker& bytes, Memory& memory);

// Serves the records of one batch.
class RecordPacker {
 public:
  // The entry has no key, and is valid until the next call. `source` must outlive the packer.
  Entry pack(const Record& record, std::string_view source, std::uint64_t position);

 private:
  void pack_layout(const Shape* shape, const Attribute* attributes, std::string_view source);
  std::size_t pack_row(const Value& map);

  Buffer layout_;
  Buffer payload_;
  const Shape* shape_ = nullptr;
  const Attribute* attributes_ = nullptr;
  const char* source_ = nullptr;
};

// Decodes a block of packed records.
std::shared_ptr<const Decoder> packed_record_decoder();

}  // namespace headrace
