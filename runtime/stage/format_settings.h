#pragma once

#include <memory>

#include "formats/bytes/compression.h"
#include "formats/reader.h"
#include "formats/writer.h"
#include "runtime/settings/settings.h"

// The `format` setting, which is the same for every origin, and for every destination.
namespace headrace {

struct FieldUse;

std::shared_ptr<const Reader> reader_setting(Settings& settings,
                                             std::optional<std::string> fallback = {});
// For an origin. Where the format names every field, `fields` then says so.
std::shared_ptr<const Reader> reader_setting(Settings& settings, FieldUse& fields);
std::shared_ptr<const Writer> writer_setting(Settings& settings);
Compression compression_setting(Settings& settings);

}  // namespace headrace
