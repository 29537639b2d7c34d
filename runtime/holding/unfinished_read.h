#pragma once

namespace headrace {

// An origin that would otherwise give the same records again has this key in its state until the
// run is complete. The value is a JSON object, whose `copy` may be the position in a `FileRun` that
// lies with the holders' files.
//
// In a pipeline with holders it is the runtime that erases the key, once they are empty.
constexpr const char* kUnfinishedReadKey = "unfinished read";

}  // namespace headrace
