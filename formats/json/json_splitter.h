#pragma once

#include <string_view>

#include "formats/reader.h"

namespace headrace {

// Finds the records in a stream of JSON values or top-level arrays, by brackets and quotes alone.
//
// A value whose brackets or quotes do not pair up ends before the next line that is indented no
// deeper than it and does not start with a closing bracket. So a bad line of JSON Lines costs
// that line, and a bad pretty-printed object costs that object.
class JsonSplitter {
 public:
  static constexpr DecoderState kInArray = 1;

  JsonSplitter(std::string_view text, DecoderState state, Ending ending, bool split_arrays);

  // Moves to the start of the next item. False if the text holds no more.
  bool find_item();
  // The rest of the line, if it looks like one object. A cheap guess, which parsing must confirm.
  std::string_view guess_item() const;
  // The item's text; empty if it may go on past the text in hand.
  std::string_view measure_item() const;
  void take(std::string_view item);

  // Up to the last item taken, and the blank lines after it.
  Cut cut() const { return {taken_.length, taken_.state}; }

  static bool in_array(DecoderState state);
  // Passes over a value that is too long to hold, across as many calls as that takes.
  static bool is_skipping(DecoderState state);
  Cut start_skipping() const;
  static Cut skip(std::string_view text, DecoderState state);

 private:
  std::size_t scalar_end() const;
  std::size_t container_end() const;
  std::size_t broken_end() const;
  std::size_t end_of_text() const;
  bool is_all_there_is() const;

  std::string_view text_;
  Ending ending_;
  bool split_arrays_;
  std::size_t at_ = 0;
  std::size_t indent_ = 0;
  DecoderState state_;
  struct {
    std::size_t length;
    DecoderState state;
  } taken_;
};

// The start of the last line that opens an object right after another closed, or 0. Valid JSON
// has that only between top-level values, and the splitter is in state 0 there whatever came
// before, so most of a chunk needs no splitting to be cut.
std::size_t last_certain_boundary(std::string_view text);

}  // namespace headrace
