#pragma once

#include <memory>
#include <span>
#include <string>

#include "runtime/files/hive_names.h"
#include "runtime/stage/stage.h"

// Turns the `name=value` folders above a file into fields of its records. The attribute
// `partition` holds those folders, which is how a replay or a test case knows them.
namespace headrace::source {

// A map of text and nulls. Where a name repeats, the innermost folder wins.
Value partition_values(std::span<const hive::Key> keys, Memory& memory);

// For a chunk of a file in `folder`, which is a path from the origin's root.
void add_partition_fields(const std::string& folder, Chunk& chunk);
// Its decoders go by the batch's attribute.
std::shared_ptr<const Reader> with_partition_fields(std::shared_ptr<const Reader> reader);

}  // namespace headrace::source
