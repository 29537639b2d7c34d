#include "runtime/stage/format_settings.h"

#include "formats/bytes/transcoder.h"
#include "runtime/settings/formats/formats.h"
#include "runtime/stage/stage.h"

namespace headrace {
namespace {

using formats::Format;

// Reads `type`, and then the settings of every format that has such a `side`.
template <typename Make>
Make chosen_format(Settings& settings, Make (*Format::*side)(Settings&)) {
  Setting type{.key = "type", .help = "The format."};
  for (const Format& format : formats::all()) {
    if (format.*side != nullptr) type.choices.emplace_back(format.name);
  }
  const std::string& name = type.choices[settings.choice<std::size_t>(type)];
  Make chosen;
  for (const Format& format : formats::all()) {
    if (format.*side == nullptr) continue;
    Make make = (format.*side)(settings);
    if (format.name == name) chosen = std::move(make);
  }
  return chosen;
}

std::string charset(Settings& format) {
  std::string name = format.text({.key = "charset",
                                  .help = "The encoding of input with no byte-order mark, such as "
                                          "windows-1252. If not given: UTF-8.",
                                  .fallback = ""});
  if (std::string fault = name.empty() ? "" : Transcoder::fault_in(name); !fault.empty()) {
    format.problem("charset", std::move(fault),
                   "Common ones are windows-1252, ISO-8859-1 and UTF-16LE.");
  }
  return name;
}

std::shared_ptr<const Reader> read_reader(Settings& format, FieldUse& fields) {
  const auto [make, names] = chosen_format(format, &Format::reading);
  for (const std::string& name : names) fields.adds.push_back(FieldPath().child(name));
  if (!names.empty()) fields.others = FieldUse::Others::Dropped;
  auto reader = make(
      format.size({.key = "max_record_bytes",
                   .help = "A longer record is an error.",
                   .fallback = std::to_string(Reader::kDefaultMaxRecordBytes / 1'000'000) + " MB",
                   .min = 64,
                   .max = 64'000'000,
                   .advanced = true}));
  reader->charset = charset(format);
  return reader;
}

std::shared_ptr<const Reader> reader_group(Settings& settings, std::optional<std::string> fallback,
                                           FieldUse& fields) {
  std::shared_ptr<const Reader> reader;
  settings.group(
      {.key = "format", .help = "How the input is read.", .fallback = std::move(fallback)},
      [&](Settings& format) { reader = read_reader(format, fields); });
  return reader;
}

}  // namespace

std::shared_ptr<const Reader> reader_setting(Settings& settings,
                                             std::optional<std::string> fallback) {
  FieldUse unused;
  return reader_group(settings, std::move(fallback), unused);
}

std::shared_ptr<const Reader> reader_setting(Settings& settings, FieldUse& fields) {
  return reader_group(settings, std::nullopt, fields);
}

std::shared_ptr<const Writer> writer_setting(Settings& settings) {
  std::shared_ptr<const Writer> writer;
  settings.group({.key = "format", .help = "How records are written.", .fallback = "json"},
                 [&](Settings& format) { writer = chosen_format(format, &Format::writing)(); });
  return writer;
}

Compression compression_setting(Settings& settings) {
  return settings.choice<Compression>({.key = "compression",
                                       .help = "Compresses the output.",
                                       .fallback = "none",
                                       .choices = {"none", "gzip", "zstd"}});
}

}  // namespace headrace
