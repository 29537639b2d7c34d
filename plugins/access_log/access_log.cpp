#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "record/date_pattern/date_pattern.h"
#include "record/scalar.h"
#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

// The pattern's groups, in order.
constexpr std::array<std::string_view, 9> kNames{"client", "user",  "time",     "method", "page",
                                                 "status", "bytes", "referrer", "agent"};
enum Slot : std::uint8_t { Client, User, Time, Method, Page, Status, Bytes, Referrer, Agent };

constexpr std::string_view kPattern =
    R"re((\S+) \S+ (\S+) \[([^\]]+)\] "([A-Z]+) (\S+)(?: HTTP/[0-9.]+)?" ([0-9]{3}) ([0-9]{1,18}|-))re"
    R"re((?: "((?:[^"\\]|\\.)*)" "((?:[^"\\]|\\.)*)")?)re";

class AccessLog final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "access_log",
      .summary = "Turns a line of a common or combined access log into typed fields.",
      .example = "excludes: [.png, .css]"};

  explicit AccessLog(Settings& settings)
      : field_(settings.field({.key = "field", .help = "The line.", .fallback = "/text"})),
        includes_(substrings(settings, "includes", "Keeps only pages that contain one of these.")),
        excludes_(substrings(settings, "excludes", "Or else drops pages that contain one.")) {
    if (!includes_.empty() && !excludes_.empty())
      settings.problem("excludes", "give `includes` or `excludes`, not both");
    traits.fields = {.needs = {field_}, .others = FieldUse::Others::Dropped};
    for (const std::string_view name : kNames) {
      const FieldPath path = FieldPath().child(name);
      traits.fields.adds.push_back(path);
      // So that the line is hidden in error records if a later stage masks this field.
      traits.derives.emplace_back(path, std::vector{field_});
    }
  }

  void process(Work& work) override {
    const Shape* shape = work.memory().shapes.of(kNames);
    std::array<std::string_view, kNames.size() + 1> groups;
    const Parts parts = std::span(groups).subspan<1>();
    for (Record& record : work.records()) {
      const Value* line = field_.find(record.root);
      if (line == nullptr || !line->is_text() || !pattern_.match_whole(line->as_text(), groups)) {
        work.reject(record, "ACCESS_LOG",
                    fmt::format("{} is not a line of an access log", field_.text()));
      } else if (!is_wanted(parts[Page])) {
        work.drop();
      } else {
        emit_typed(record, parts, shape, work);
      }
    }
  }

 private:
  using Parts = std::span<const std::string_view, kNames.size()>;

  static std::vector<std::string> substrings(Settings& settings, const std::string& key,
                                             std::string help) {
    std::vector<std::string> texts =
        settings.texts({.key = key, .help = std::move(help), .fallback = ""});
    if (settings.sound() && std::ranges::contains(texts, ""))
      settings.problem(key, "an empty text is in every page");
    return texts;
  }

  bool is_wanted(std::string_view page) const {
    const auto is_in_page = [&](const std::string& part) { return page.contains(part); };
    return includes_.empty() ? std::ranges::none_of(excludes_, is_in_page)
                             : std::ranges::any_of(includes_, is_in_page);
  }

  void emit_typed(Record& record, Parts parts, const Shape* shape, Work& work) const {
    Timestamp time;
    if (const std::string_view fault = time_.parse(parts[Time], zone_, time); !fault.empty())
      return work.reject(record, "ACCESS_LOG", fmt::format("the time {}", fault));
    record.root = Value::map(shape, work.memory(), Value::kSpareFields);
    const std::span<Value> values = record.root.own_items(work.memory());
    // The texts point into the line, which lives as long as the batch.
    std::ranges::transform(parts, values.begin(), [](std::string_view part) {
      return part.data() == nullptr || part == "-" ? Value() : Value::text(part);
    });
    values[Time] = Value::datetime(time.utc());
    for (const Slot slot : {Status, Bytes}) {
      if (const auto number = parse_integer(parts[slot])) values[slot] = Value::integer(*number);
    }
    work.emit(record);
  }

  FieldPath field_;
  std::vector<std::string> includes_;
  std::vector<std::string> excludes_;
  Regex pattern_{kPattern};
  DatePattern time_{"dd/MMM/yyyy:HH:mm:ss Z"};
  absl::TimeZone zone_ = absl::UTCTimeZone();
};

const Registered<AccessLog> kRegistered;

}  // namespace
}  // namespace headrace
