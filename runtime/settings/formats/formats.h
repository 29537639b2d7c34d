#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "formats/reader.h"
#include "formats/writer.h"
#include "runtime/settings/settings.h"

// The settings of each format. All formats declare theirs, each under a `when` that names it, so
// two may give one key different meanings. Only the chosen format is then made.
namespace headrace::formats {

using MakeReader = std::function<std::shared_ptr<Reader>(std::size_t max_record_bytes)>;
using MakeWriter = std::function<std::shared_ptr<const Writer>()>;

struct Reading {
  MakeReader make;
  Columns names;  // All that its records can have; none where only the input tells.
};

struct Format {
  std::string_view name;
  Reading (*reading)(Settings& format);
  MakeWriter (*writing)(Settings& format) = nullptr;
};

std::span<const Format> all();

Reading csv_reading(Settings& format);
MakeWriter csv_writing(Settings& format);
Reading json_reading(Settings& format);
MakeWriter json_writing(Settings& format);
Reading xml_reading(Settings& format);
Reading apache_log_reading(Settings& format);
Reading w3c_log_reading(Settings& format);
Reading fixed_width_reading(Settings& format);
MakeWriter fixed_width_writing(Settings& format);
Reading text_reading(Settings& format);
MakeWriter text_writing(Settings& format);
Reading regex_reading(Settings& format);

}  // namespace headrace::formats
