#include "formats/csv/csv_seams.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

namespace headrace {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Columns sorted_in_lower_case(Columns names) {
  for (std::string& name : names) absl::AsciiStrToLower(&name);
  std::ranges::sort(names);
  return names;
}

}  // namespace

CsvSeams::CsvSeams(const CsvLayout& layout, CsvDialect dialect)
    : delimiter_(layout.delimiter),
      dialect_(std::move(dialect)),
      text_(layout.header_text),
      names_(layout.header_cells) {
  const auto may_start_with = [&](char byte) {
    for (const char cased : {absl::ascii_tolower(byte), absl::ascii_toupper(byte)})
      by_first_[static_cast<std::uint8_t>(cased)] |= OfHeader;
  };
  by_length_.fill(OfMark);
  by_first_[static_cast<std::uint8_t>(kByteOrderMark[0])] = OfMark;
  // In one column, the header's name may well be a value.
  if (names_.size() < 2) return;

  std::size_t bare = names_.size() - 1;
  for (const std::string& name : names_) {
    bare += name.size();
    may_start_with(name.empty() ? delimiter_ : name[0]);
  }
  may_start_with(text_[0]);
  if (dialect_.quote) may_start_with(*dialect_.quote);
  for (const std::size_t length : {text_.size(), bare, bare + 2 * names_.size()})
    by_length_[length % kSlots] |= OfHeader;
}

CsvSeams::Seam CsvSeams::look_at(CsvRow& row) const {
  if (row.raw_field(0).starts_with(kByteOrderMark)) {
    if (row.text().substr(kByteOrderMark.size()) == text_) return Seam::SameHeader;
    // The mark hid an opening quote from the scan, which may then have split the field.
    const std::string_view first = dialect_.trimmed(row.raw_field(0).substr(kByteOrderMark.size()));
    if (!dialect_.is_quoted(first) || (first.size() > 1 && first.back() == dialect_.quote))
      row.start += kByteOrderMark.size();
  }
  return names_.size() > 1 && row.ends.size() == names_.size() ? compare_names(row) : Seam::None;
}

CsvSeams::Seam CsvSeams::compare_names(const CsvRow& row) const {
  const Columns first = row.cells(delimiter_, dialect_, 1);
  const auto is_first = [&](const std::string& name) {
    return absl::EqualsIgnoreCase(name, first[0]);
  };
  if (std::ranges::none_of(names_, is_first)) return Seam::None;
  const Columns cells = row.cells(delimiter_, dialect_, names_.size());
  if (cells == names_) return Seam::SameHeader;
  return sorted_in_lower_case(cells) == sorted_in_lower_case(names_) ? Seam::OtherHeader
                                                                     : Seam::None;
}

}  // namespace headrace
