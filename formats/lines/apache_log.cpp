// CLIENT IDENT USER [TIME] "REQUEST" STATUS SIZE, and in the combined format "REFERRER" "AGENT".
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <array>
#include <cstring>

#include "formats/lines/apache_escapes.h"
#include "formats/lines/line_decoder.h"
#include "formats/not_found.h"

namespace headrace {
namespace {

constexpr std::array<std::string_view, 12> kNames{
    "clientip",    "ident",      "auth",     "timestamp", "verb",     "request",
    "httpversion", "rawrequest", "response", "bytes",     "referrer", "agent"};
constexpr std::string_view kExtraName = "extra";
enum Slot : std::uint8_t {
  Client,
  Ident,
  Auth,
  Timestamp,
  Verb,
  Request,
  HttpVersion,
  RawRequest,
  Response,
  Bytes,
  Referrer,
  Agent,
};
constexpr std::uint32_t kCommonFields = Referrer;

bool is_method(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char byte) {
    return absl::ascii_isalnum(byte) || byte == '-' || byte == '_';
  });
}

// Takes one line apart from left to right. Each step is false where the line does not fit.
class LineParser {
 public:
  LineParser(std::string_view line, Arena& arena) : rest_(line), arena_(arena) {}

  // Fills the first `kCommonFields`. Returns what is wrong, or nothing.
  std::string_view common(Value* values) {
    if (!visitor(values))
      return "it does not start with a client, an identity, a user and a [time]";
    if (!quoted()) return "the request has no closing quote";
    request(values);
    if (!number(values[Response]) || !number(values[Bytes]))
      return "the request is not followed by a status and a size";
    return {};
  }

  bool is_combined() const { return rest_.starts_with(" \""); }

  bool header(Value& value) {
    if (!is_combined()) return false;
    rest_.remove_prefix(2);
    if (!quoted()) return false;
    value = value_of(quoted_);
    return rest_.empty() || rest_[0] == ' ';
  }

  std::string_view extra() const {
    return lines::is_blank(rest_) ? "" : rest_.substr(rest_.find_first_not_of(' '));
  }

 private:
  Value value_of(std::string_view text) {
    if (lines::is_dash(text)) return {};
    return is_plain_ ? lines::text_value(text, true) : Value::text(lines::unescape(text, arena_));
  }

  // All before the request. A user's name may hold spaces and brackets, but no bare quote.
  bool visitor(Value* values) {
    constexpr std::string_view kEnd = "] \"";
    const std::size_t plain = lines::plain_length(rest_);
    is_plain_ = rest_.substr(0, plain + 1).ends_with(kEnd);
    const std::size_t end = is_plain_ ? plain + 1 - kEnd.size() : rest_.find(kEnd);
    if (end == kNone) return false;
    const std::string_view head = rest_.substr(0, end);
    rest_.remove_prefix(end + kEnd.size());

    const auto* bracket = static_cast<const char*>(memrchr(head.data(), '[', head.size()));
    if (bracket == nullptr || bracket == head.data() || bracket[-1] != ' ') return false;
    values[Timestamp] = value_of({bracket + 1, head.data() + head.size()});
    std::string_view names(head.data(), bracket - 1);
    for (const Slot slot : {Client, Ident}) {
      const std::size_t space = names.find(' ');
      if (space == 0 || space == kNone) return false;
      values[slot] = value_of(names.substr(0, space));
      names.remove_prefix(space + 1);
    }
    values[Auth] = names == "\"\"" ? Value::text("") : value_of(names);
    // Spaces there are otherwise more likely a further field in front, such as a virtual host.
    return !names.empty() && (values[Ident].is_null() || !names.contains(' '));
  }

  // From after an opening quote.
  bool quoted() {
    std::size_t end = lines::plain_length(rest_);
    is_plain_ = end < rest_.size() && rest_[end] == '"';
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) return false;
    quoted_ = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return true;
  }

  void request(Value* values) {
    constexpr std::string_view kProtocol = " HTTP/";
    const std::string_view verb(quoted_.begin(), std::ranges::find(quoted_, ' '));
    values[HttpVersion] = values[RawRequest] = {};
    if (verb.size() + 1 >= quoted_.size() || !is_method(verb)) {
      values[Verb] = values[Request] = {};
      values[RawRequest] = value_of(quoted_);
      return;
    }
    std::string_view target = quoted_.substr(verb.size() + 1);
    if (const std::size_t last = target.rfind(' ');
        last != kNone && target.substr(last).starts_with(kProtocol)) {
      values[HttpVersion] = value_of(target.substr(last + kProtocol.size()));
      target = target.substr(0, last);
    }
    values[Verb] = value_of(verb);
    values[Request] = value_of(target);
  }

  // A space, and then digits or a dash.
  bool number(Value& value) {
    if (!rest_.starts_with(' ')) return false;
    rest_.remove_prefix(1);
    const bool is_dash = rest_.starts_with('-');
    std::size_t length = is_dash ? 1 : 0;
    while (!is_dash && length < rest_.size() && absl::ascii_isdigit(rest_[length])) ++length;
    value = is_dash ? Value() : lines::text_value(rest_.substr(0, length), true);
    rest_.remove_prefix(length);
    return length > 0 && (rest_.empty() || rest_[0] == ' ');
  }

  std::string_view rest_;
  Arena& arena_;
  std::string_view quoted_;
  bool is_plain_ = false;  // The part in hand has no escapes, and needs none in JSON.
};

class ApacheDecoder final : public lines::LineDecoder {
  void add_records(std::string_view text, Batch& batch) const override {
    Memory& memory = batch.memory;
    const Shape* combined = memory.shapes.of(kNames);
    const Shape* common = memory.shapes.first(combined, kCommonFields);
    each_piece(text, batch, [&](std::string_view line) {
      if (lines::is_blank(line)) return;
      LineParser parser(line, memory.arena);
      Value root = Value::map(combined, memory, Value::kSpareFields);
      Value* values = root.own_items(memory).data();
      std::string_view fault = parser.common(values);
      if (fault.empty() && !parser.is_combined()) {
        root = Value::map(common, {values, kCommonFields}, memory);
      } else if (fault.empty() &&
                 !(parser.header(values[Referrer]) && parser.header(values[Agent]))) {
        fault = "the referrer and the agent are not both there, each in quotes";
      }
      if (!fault.empty()) {
        return batch.add_unreadable(
            line, "LOG_LINE",
            fmt::format("the line is not in the common or combined log format: {}", fault));
      }
      if (!parser.extra().empty()) root.add_field(kExtraName, Value::text(parser.extra()), memory);
      batch.add_record(root, line);
    });
  }
};

}  // namespace

Columns apache_log_names() {
  Columns names(kNames.begin(), kNames.end());
  names.emplace_back(kExtraName);
  return names;
}

std::shared_ptr<Reader> make_apache_log_reader(std::size_t max_record_bytes) {
  return std::make_shared<lines::UniformReader<ApacheDecoder>>(ApacheDecoder(), max_record_bytes);
}

}  // namespace headrace
