#pragma once

#include "importer/translation.h"

// The `format` setting of a stage. One with no counterpart keeps its name, and so does not load.
namespace headrace::importer {

// `fallback` is the data format of a stage that names none.
Json reading_format(Translation& stage, std::string_view fallback = "JSON");
// Null for the default, which is JSON.
Json writing_format(Translation& stage);
// A format with no settings, as its bare name.
Json shortened(const Json& format);

}  // namespace headrace::importer
