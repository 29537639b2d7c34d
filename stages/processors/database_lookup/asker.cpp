#include "stages/processors/database_lookup/asker.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/byte_scan.h"

namespace headrace::database {
namespace {

constexpr std::size_t kMostAnswerBytes = 16'000'000;

}  // namespace

Answer Asker::ask(std::span<const Value> parameters) {
  try {
    return read(*connection_->query(sql_, parameters));
  } catch (const Error& error) {
    if (!error.blames_values()) throw;
    return {.fault_code = "LOOKUP_PARAMETER", .fault = error.what()};
  }
}

Answer Asker::read(Rows& rows) {
  if (!std::ranges::equal(columns_, rows.columns, {}, &Column::name, &Column::name)) {
    columns_ = rows.columns;
    decoder_ = std::make_shared<RowDecoder>(columns_);
  }
  text_.clear();
  std::size_t count = 0;
  for (; count < most_rows_ && rows.next(text_); ++count) {
    if (text_.size() <= kMostAnswerBytes) continue;
    return {
        .fault_code = "LOOKUP_RESULT",
        .fault = fmt::format("the rows found are larger than {} MB", kMostAnswerBytes / 1'000'000)};
  }
  if (!is_valid_utf8(text_.view()))
    return {.fault_code = "LOOKUP_RESULT", .fault = "a row found holds text that is not UTF-8"};
  return {decoder_, std::string(text_.view()), count};
}

}  // namespace headrace::database
