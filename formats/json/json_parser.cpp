#include "formats/json/json_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <vector>

#include "formats/json/json_text.h"
#include "formats/reader.h"
#include "record/buffer.h"
#include "record/scalar.h"

namespace headrace {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

static_assert(Buffer::kPadding >= simdjson::SIMDJSON_PADDING);
static_assert(kMaxDepth == 128, "the message below states the limit");

std::string_view explain(error_code error) {
  static const std::string invalid = "it " + std::string(kInvalidBytes);
  switch (error) {
    case simdjson::SUCCESS:
      return {};
    case simdjson::DEPTH_ERROR:
      return "it nests more than 128 levels deep";
    case simdjson::UTF8_ERROR:
      return invalid;
    case simdjson::NUMBER_ERROR:
      return "a number is malformed";
    case simdjson::STRING_ERROR:
      return "a string has a malformed escape";
    case simdjson::UNESCAPED_CHARS:
      return "a string holds a control character that is not escaped";
    case simdjson::UNCLOSED_STRING:
      return "a string is not closed";
    case simdjson::INCORRECT_TYPE:
      return "a value is not a string, number, object, array, true, false or null; JSON has no NaN "
             "or Infinity";
    default:
      return "a comma, colon, quote or bracket is missing or out of place; JSON has no comments or "
             "trailing commas";
  }
}

// simdjson's tokens run on to the next one.
std::string_view without_trailing_space(std::string_view token) {
  while (!token.empty() && (token.back() == ' ' || token.back() == '\n' || token.back() == '\r' ||
                            token.back() == '\t')) {
    token.remove_suffix(1);
  }
  return token;
}

ondemand::parser& thread_parser() {
  thread_local ondemand::parser parser;
  return parser;
}

}  // namespace

class JsonParser::Builder {
 public:
  explicit Builder(Memory& memory) : memory_(memory) {}

  error_code parse(std::string_view text, Value& result) {
    values_.clear();
    names_.clear();
    objects_seen_ = 0;
    end_ = text.end();
    has_escapes_ = text.contains('\\');
    ondemand::document document;
    SIMDJSON_TRY(
        parser_.iterate(text.data(), text.size(), text.size() + Buffer::kPadding).get(document));
    if (text.front() != '{' && text.front() != '[') {
      // Two scalars side by side would end the first token early.
      std::string_view token;
      SIMDJSON_TRY(document.raw_json_token().get(token));
      if (token.size() != text.size()) return simdjson::TAPE_ERROR;
      return read_scalar(document, without_trailing_space(token), result);
    }
    ondemand::value root;
    SIMDJSON_TRY(document.get_value().get(root));
    SIMDJSON_TRY(read(root, 0, result));
    const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return at_end ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
  }

 private:
  // Inlined, and with a copy for the call, so that simdjson's iterators stay in registers.
  [[gnu::always_inline]] error_code read(ondemand::value json, int depth, Value& result) {
    const std::string_view token = json.raw_json_token();
    // In a truncated value, simdjson takes the byte after the text for one more token.
    if (token.data() >= end_) return simdjson::TAPE_ERROR;
    if (token.front() != '{' && token.front() != '[') {
      return read_scalar(json, without_trailing_space(token), result);
    }
    if (depth == kMaxDepth) return simdjson::DEPTH_ERROR;
    ondemand::value container = json;
    Value inner;
    const error_code error = token.front() == '{' ? read_object(container, depth + 1, inner)
                                                  : read_array(container, depth + 1, inner);
    result = inner;
    return error;
  }

  template <typename Json>
  [[gnu::always_inline]] error_code read_scalar(Json& json, std::string_view token, Value& result) {
    if (token.front() == '"') {
      const std::string_view inside = token.substr(1, token.size() - 2);
      if (has_escapes_ && inside.contains('\\')) {
        std::string_view text;
        SIMDJSON_TRY(json.get_string().get(text));
        result = Value::text(memory_.arena.copy(text));
        return simdjson::SUCCESS;
      }
      result = Value::text(inside, {.json_plain = true});
      // Consumed, so that simdjson need not work out how to skip it.
      return json.get_raw_json_string().error();
    }
    if (token.front() == '-' || (token.front() >= '0' && token.front() <= '9')) {
      const std::optional<Value> number = parse_number(token);
      if (!number) return simdjson::NUMBER_ERROR;
      result = *number;
    } else if (token == "true" || token == "false") {
      result = Value::boolean(token == "true");
    } else if (token == "null") {
      result = {};
    } else {
      return simdjson::INCORRECT_TYPE;
    }
    return simdjson::SUCCESS;
  }

  error_code read_array(ondemand::value& json, int depth, Value& result) {
    const std::size_t first = values_.size();
    ondemand::array array;
    SIMDJSON_TRY(json.get_array().get(array));
    for (auto entry : array) {
      SIMDJSON_TRY(entry.error());
      Value item;
      SIMDJSON_TRY(read(entry.value_unsafe(), depth, item));
      values_.emplace_back() = item;
    }
    result = Value::list(std::span(values_).subspan(first), memory_);
    values_.resize(first);
    return simdjson::SUCCESS;
  }

  // The nth object of a record mostly has the keys that the nth of the last record had, and then
  // its keys need only be compared.
  error_code read_object(ondemand::value& json, int depth, Value& result) {
    const Shape*& guess = guesses_[objects_seen_++ % guesses_.size()];
    const Shape* const expected = guess;
    const std::size_t first = values_.size();
    const std::size_t first_name = names_.size();
    bool as_expected = expected != nullptr && expected->plain_names();
    std::size_t count = 0;

    ondemand::object object;
    SIMDJSON_TRY(json.get_object().get(object));
    for (auto entry : object) {
      SIMDJSON_TRY(entry.error());
      ondemand::field& field = entry.value_unsafe();
      const std::string_view ahead(field.key().raw(), Buffer::kPadding);
      if (as_expected && !(count < expected->size() && is_key(ahead, expected->name(count)))) {
        as_expected = false;
        expect_names(expected, count);
      }
      if (!as_expected) SIMDJSON_TRY(field.unescaped_key().get(names_.emplace_back()));
      Value item;
      SIMDJSON_TRY(read(field.value(), depth, item));
      values_.emplace_back() = item;
      ++count;
    }

    const auto values = std::span(values_).subspan(first);
    if (as_expected && count == expected->size()) {
      result = Value::map(expected, values, memory_);
    } else {
      if (as_expected) expect_names(expected, count);
      result = Value::map(std::span(names_).subspan(first_name), values, memory_);
      guess = result.shape();
    }
    values_.resize(first);
    names_.resize(first_name);
    return simdjson::SUCCESS;
  }

  static bool is_key(std::string_view ahead, std::string_view name) {
    return name.size() < ahead.size() && ahead[name.size()] == '"' && ahead.starts_with(name);
  }

  void expect_names(const Shape* shape, std::size_t count) {
    const auto names = shape->names().first(count);
    names_.insert(names_.end(), names.begin(), names.end());
  }

  Memory& memory_;
  ondemand::parser& parser_ = thread_parser();
  std::vector<Value> values_;
  std::vector<std::string_view> names_;
  std::array<const Shape*, 64> guesses_{};
  std::size_t objects_seen_ = 0;
  const char* end_ = nullptr;
  bool has_escapes_ = false;
};

JsonParser::JsonParser(Memory& memory) : builder_(std::make_unique<Builder>(memory)) {}
JsonParser::~JsonParser() = default;

std::string_view JsonParser::parse(std::string_view text, Value& result) {
  return explain(builder_->parse(text, result));
}

Value parse_json(std::string_view text, Memory& memory) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.empty()) throw FormatError("not valid JSON: it is empty");
  const Buffer padded(text);
  Value result;
  const std::string_view fault = JsonParser(memory).parse(padded.view(), result);
  if (!fault.empty()) throw FormatError("not valid JSON: " + std::string(fault));
  return result.copy_into(memory);
}

}  // namespace headrace
