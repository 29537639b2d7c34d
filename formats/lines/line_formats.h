#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/regex.h"
#include "formats/reader.h"
#include "formats/writer.h"
#include "record/field_path.h"

// Logs, plain text and fixed-width records. docs/log-formats.md has their rules.
namespace headrace {

// Which lines make one record. With no pattern, each line does.
struct Joining {
  std::optional<Regex> pattern;
  bool marks_start = true;  // Otherwise a line that matches belongs to the one before.
};

struct FixedColumn {
  std::string name;
  std::size_t width = 0;  // In characters.
};

struct FixedWidthOptions {
  std::vector<FixedColumn> columns;  // At least one, with distinct names.
  std::optional<bool> line_ends;     // If not given, a reader detects them and a writer adds them.
  bool allow_short_lines = false;
};

std::shared_ptr<Reader> make_apache_log_reader(std::size_t max_record_bytes);
Columns apache_log_names();  // Every field that its records can have.
// `columns` holds until the first `#Fields` line.
std::shared_ptr<Reader> make_w3c_log_reader(Columns columns, std::size_t max_record_bytes);
std::shared_ptr<Reader> make_text_reader(Joining joining, std::size_t max_record_bytes);
// `pattern` is valid, and no two of its groups have the same name.
std::shared_ptr<Reader> make_regex_reader(const std::string& pattern, Joining joining,
                                          std::size_t max_record_bytes);
std::shared_ptr<Reader> make_fixed_width_reader(FixedWidthOptions options,
                                                std::size_t max_record_bytes);

std::shared_ptr<const Writer> make_text_writer(FieldPath field, bool allow_line_ends);
std::shared_ptr<const Writer> make_fixed_width_writer(const FixedWidthOptions& options);

}  // namespace headrace
