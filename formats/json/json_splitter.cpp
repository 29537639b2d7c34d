#include "formats/json/json_splitter.h"

#include <optional>

#include <algorithm>

#include "formats/byte_scan.h"
#include "formats/not_found.h"

namespace headrace {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

constexpr DecoderState kNoCommaYet = 2;  // Since the array's last element.
constexpr DecoderState kSkipping = 4;
constexpr DecoderState kInString = 8;
constexpr DecoderState kEscaped = 16;
constexpr DecoderState kLineStart = 32;
constexpr DecoderState kOneLevel = 256;  // The bits from here up count open brackets.

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
bool is_opener(char c) { return c == '{' || c == '['; }
bool is_closer(char c) { return c == '}' || c == ']'; }

// Where the string that opens at `at` stops: its closing quote, a line end, or the text's end.
std::size_t string_stop(std::string_view text, std::size_t at) {
  for (++at; at < text.size(); ++at) {
    at += find_json_escape(text.substr(at));
    if (at == text.size() || text[at] == '"' || text[at] == '\n') return at;
    if (text[at] == '\\' && text.substr(at + 1, 1) != "\n") ++at;
  }
  return text.size();
}

// Whether `text`, which starts with '[', is a line such as "[2024] started". Nothing if that
// depends on what comes next.
std::optional<bool> is_log_line(std::string_view text) {
  constexpr std::size_t kReach = 48;
  text = text.substr(0, kReach);
  std::size_t at = text.find_first_of("[]{\"\n", 1);
  if (at != kNone && text[at] != ']') return false;
  if (at != kNone) at = text.find_first_not_of(" \t", at + 1);
  if (at == kNone) return text.size() == kReach ? std::optional(false) : std::nullopt;
  return !is_space(text[at]) && !is_opener(text[at]) && text[at] != ',';
}

}  // namespace

JsonSplitter::JsonSplitter(std::string_view text, DecoderState state, Ending ending,
                           bool split_arrays)
    : text_(text), ending_(ending), split_arrays_(split_arrays), state_(state), taken_{0, state} {}

bool JsonSplitter::in_array(DecoderState state) { return (state & kInArray) != 0; }
bool JsonSplitter::is_skipping(DecoderState state) { return (state & kSkipping) != 0; }

bool JsonSplitter::find_item() {
  for (indent_ = 0; at_ < text_.size(); ++at_) {
    const char c = text_[at_];
    if (c == ' ' || c == '\t') {
      ++indent_;
      continue;
    }
    if (c == '[' && !in_array(state_)) {
      const std::optional<bool> is_prose = is_log_line(text_.substr(at_));
      if (is_prose.value_or(false)) return true;
      if (!is_prose && !is_all_there_is()) return false;
    }
    if (c == ',') {
      state_ &= ~kNoCommaYet;
    } else if (c == '[' && split_arrays_ && !in_array(state_)) {
      state_ = kInArray;
    } else if (c == ']' && in_array(state_)) {
      state_ = 0;
    } else if (!is_space(c)) {
      // A stray bracket must not turn the rest of a JSON Lines file into an array.
      if (c == '{' && indent_ == 0 && (state_ & kNoCommaYet) != 0) state_ = 0;
      return true;
    }
    indent_ = 0;
    taken_ = {at_ + 1, state_};
  }
  if (is_all_there_is()) {
    taken_ = {at_, state_};
  }
  return false;
}

std::string_view JsonSplitter::guess_item() const {
  // In an array, all records may share a line, and each would search all of it.
  if (text_[at_] != '{' || in_array(state_) || (at_ > 0 && text_[at_ - 1] != '\n')) return {};
  std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line.ends_with('}') ? line : std::string_view();
}

std::string_view JsonSplitter::measure_item() const {
  const bool is_prose =
      text_[at_] == '[' && !in_array(state_) && is_log_line(text_.substr(at_)).value_or(false);
  const std::size_t end = is_opener(text_[at_]) && !is_prose ? container_end() : scalar_end();
  if (end == kNone) return {};
  const std::string_view item = text_.substr(at_, end - at_);
  return item.substr(0, item.find_last_not_of(kSpace) + 1);
}

void JsonSplitter::take(std::string_view item) {
  at_ += item.size();
  if (in_array(state_)) state_ |= kNoCommaYet;
  taken_ = {at_, state_};
}

// Whether the next item must be decided on the text in hand.
bool JsonSplitter::is_all_there_is() const {
  return ending_ == Ending::Final || (ending_ == Ending::Full && taken_.length == 0);
}

std::size_t JsonSplitter::end_of_text() const {
  return ending_ == Ending::Final ? text_.size() : kNone;
}

// Outside an array it is the rest of the line, so that a line of prose is one error.
std::size_t JsonSplitter::scalar_end() const {
  std::size_t end = kNone;
  if (!in_array(state_)) {
    end = text_.find('\n', at_);
  } else if (text_[at_] == '"') {
    const std::size_t stop = string_stop(text_, at_);
    if (stop < text_.size()) end = text_[stop] == '"' ? stop + 1 : stop;
  } else {
    end = text_.find_first_of(",]\n", at_ + 1);
  }
  return end == kNone ? end_of_text() : end;
}

std::size_t JsonSplitter::container_end() const {
  std::size_t depth = 0;
  char last = ',';  // The last byte that was not space.
  for (std::size_t at = at_; at < text_.size(); ++at) {
    const char c = text_[at];
    if (c == '"') {
      at = string_stop(text_, at);
      if (at < text_.size() && text_[at] == '\n') return broken_end();
    } else if (is_opener(c)) {
      if (last != ',' && last != ':' && last != '[') return broken_end();
      // Far past the limit of nesting; without a stop, lines that never close take quadratic time.
      if (++depth > std::size_t{2} * kMaxDepth) return broken_end();
    } else if (is_closer(c) && --depth == 0) {
      return at + 1;
    }
    if (!is_space(c)) last = c;
  }
  return is_all_there_is() ? broken_end() : kNone;
}

std::size_t JsonSplitter::broken_end() const {
  for (std::size_t end = text_.find('\n', at_); end != kNone; end = text_.find('\n', end + 1)) {
    const std::size_t first = text_.find_first_not_of(" \t", end + 1);
    if (first == kNone) break;
    const char c = text_[first];
    const std::size_t indent = first - end - 1;
    if (!is_space(c) && (indent < indent_ || (indent == indent_ && !is_closer(c)))) return end;
  }
  return end_of_text();
}

Cut JsonSplitter::start_skipping() const {
  Cut rest = skip(text_.substr(at_), state_ | kSkipping | (in_array(state_) ? kNoCommaYet : 0));
  return {at_ + rest.length, rest.state, Cut::Oversized};
}

Cut JsonSplitter::skip(std::string_view text, DecoderState state) {
  const DecoderState outside = state & (kInArray | kNoCommaYet);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool nested = state >= kOneLevel;
    const bool in_string = (state & kInString) != 0;
    if ((c == '\n' && (in_string || !nested)) || (c == '{' && (state & kLineStart) != 0)) {
      return {at, outside, Cut::Skipped};
    }
    state = c == '\n' ? state | kLineStart : state & ~kLineStart;
    if ((state & kEscaped) != 0 || (in_string && c == '\\')) {
      state ^= kEscaped;
    } else if (c == '"') {
      state ^= kInString;
    } else if (!in_string && is_opener(c)) {
      state += kOneLevel;
    } else if (!in_string && !nested && in_array(state) && (c == ',' || c == ']')) {
      return {at, outside, Cut::Skipped};
    } else if (!in_string && nested && is_closer(c)) {
      state -= kOneLevel;
      if (state < kOneLevel) return {at + 1, outside, Cut::Skipped};
    }
  }
  return {text.size(), state, Cut::Skipped};
}

std::size_t last_certain_boundary(std::string_view text) {
  // Only the end is searched: without a boundary there, the splitter reads the chunk anyway.
  constexpr std::size_t kReach = 16'384;
  const std::size_t from = text.size() - std::min(text.size(), kReach);
  const std::string_view tail = text.substr(from);
  for (std::size_t at = tail.rfind("\n{"); at != kNone && at > 1; at = tail.rfind("\n{", at - 1)) {
    if (tail[at - 1] == '}' || tail.substr(at - 2, 2) == "}\r") return from + at + 1;
  }
  return 0;
}

}  // namespace headrace
