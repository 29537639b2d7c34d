#include <algorithm>
#include <array>

#include "formats/csv/csv_scan.h"
#include "formats/not_found.h"

namespace headrace {
namespace {

// Scans byte by byte, since what a byte means depends on an escape or comment before it.
class DialectScanner {
 public:
  DialectScanner(std::string_view text, char delimiter, const CsvDialect& dialect)
      : text_(text), dialect_(dialect) {
    for (const char c : {delimiter, '\n', '\r'}) is_break_[static_cast<unsigned char>(c)] = true;
  }

  CsvScan run(CsvIndex* index) const {
    CsvScan scan;
    while (scan.field_start < text_.size()) {
      const std::size_t end = field_end(scan.field_start, scan.field_start == scan.rows_end);
      if (end == kNone) scan.stop = CsvScan::InsideQuotes;
      if (end >= text_.size()) break;
      if (!is_break(end)) {
        scan.stop = CsvScan::TextAfterQuote;
        break;
      }
      const bool ends_line = text_[end] == '\n' || text_[end] == '\r';
      scan.field_start = end + 1;
      if (ends_line) scan.rows_end = end + 1;
      if (index == nullptr) continue;
      *index->separators.end++ = static_cast<std::uint32_t>(end);
      if (ends_line) *index->line_ends.end++ = static_cast<std::uint32_t>(end);
    }
    return scan;
  }

 private:
  bool is_break(std::size_t at) const { return is_break_[static_cast<unsigned char>(text_[at])]; }
  std::size_t after(std::size_t at) const { return at + (text_[at] == dialect_.escape ? 2 : 1); }

  std::size_t after_spaces(std::size_t at) const {
    if (!dialect_.trim_spaces) return at;
    while (at < text_.size() && (text_[at] == ' ' || text_[at] == '\t') && !is_break(at)) ++at;
    return at;
  }

  // A comment counts as one field. `kNone` if a quote is not closed.
  std::size_t field_end(std::size_t at, bool starts_line) const {
    if (starts_line && dialect_.is_comment(text_.substr(at))) {
      return std::min(text_.find_first_of("\r\n", at), text_.size());
    }
    at = after_spaces(at);
    if (at == text_.size() || text_[at] != dialect_.quote) {
      while (at < text_.size() && !is_break(at)) at = after(at);
      return at;
    }
    for (++at; at < text_.size(); at = after(at)) {
      if (text_[at] != dialect_.quote) continue;
      ++at;
      if (at == text_.size() || text_[at] != dialect_.quote) return after_spaces(at);
    }
    return kNone;
  }

  std::string_view text_;
  const CsvDialect& dialect_;
  std::array<bool, 256> is_break_{};
};

}  // namespace

CsvScan scan_csv(std::string_view text, char delimiter, const CsvDialect& dialect,
                 CsvIndex* index) {
  if (dialect.has_standard_syntax()) return scan_csv(text, delimiter, index);
  if (index != nullptr) index->reset(text.size());
  return DialectScanner(text, delimiter, dialect).run(index);
}

}  // namespace headrace
