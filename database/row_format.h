#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/column.h"
#include "formats/reader.h"

// Rows as text, so that any thread can decode them and a rejected one can be kept.
//
// The first line is `headrace-rows 1`, and a text cell for each column's name. Each further line is
// a row, with tabs between its cells. A cell is empty for null, or else a letter for its type and
// the database's spelling of the value, escaped as for PostgreSQL's COPY. SQLite gives each value a
// type of its own, which is why the letters are not in the header.
namespace headrace::database {

class RowWriter {
 public:
  explicit RowWriter(Buffer& out) : out_(out) {}

  void add_null() { separate(); }
  void add(Kind kind, std::string_view spelling);
  void add_bytes(std::string_view bytes);
  void end() { out_.append('\n'); }

 private:
  void separate() {
    if (started_) out_.append('\t');
    started_ = true;
  }

  Buffer& out_;
  bool started_ = false;
};

// Puts backslashes before backslashes, and spells out tabs and line ends.
void append_escaped(std::string_view text, Buffer& out);
void append_hex(std::string_view bytes, Buffer& out);

// Removes the first cell, and the tab or line end after it.
std::string_view take_cell(std::string_view& cells);
// It may point into `cell`. What its type cannot hold, such as the date `infinity`, stays text.
Value decode_cell(std::string_view cell, Memory& memory);

class RowDecoder final : public Decoder {
 public:
  // A name that repeats gets a number, as in a CSV header.
  explicit RowDecoder(std::span<const Column> columns);

  Cut cut(std::string_view text, DecoderState state, Ending ending) const override;
  DecoderState decode(std::string_view text, DecoderState state, Batch& batch) const override;
  std::string standalone(std::string_view piece) const override;

  const Shape* shape(Memory& memory) const;
  // Takes one line from `rows`, which is valid UTF-8. Null if it has too few or too many cells.
  static Value take_row(std::string_view& rows, const Shape* shape, Memory& memory);

 private:
  std::vector<std::string> names_;
};

std::shared_ptr<const Reader> make_row_reader();

}  // namespace headrace::database
