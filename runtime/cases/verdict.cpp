#include "runtime/cases/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "expr/secrets.h"
#include "record/text.h"
#include "runtime/cases/case_run.h"

namespace headrace::cases {
namespace {

constexpr std::size_t kLongestValue = 2000;

std::string in_quotes(std::string_view words) {
  return write_value(Value::text(text::make_valid(words)));
}

std::string spelled(const Record& record) { return write_value(record.root); }
std::string spelled(const ExpectedRecord& record) { return record.root.text(); }
std::string spelled(const Rejection& error) {
  return fmt::format("{} for input {}: {}", error.code, error.record.source + 1,
                     text::make_valid(error.message));
}
std::string spelled(const ExpectedError& error) {
  return (error.code.empty() ? "an error" : error.code) +
         (error.message.empty() ? "" : " that says " + in_quotes(error.message));
}

void append_under(std::string_view prefix, std::vector<Mismatch> more, std::vector<Mismatch>& to) {
  for (Mismatch& mismatch : more) {
    mismatch.field.insert(0, prefix);
    to.push_back(std::move(mismatch));
  }
}

std::vector<Mismatch> compare(const ExpectedRecord& expected, const Record& record, Match match) {
  std::vector<Mismatch> found = expected.root.compare(record.root, match);
  if (!expected.attributes) return found;
  Memory memory;
  Value attributes = Value::map({}, memory);
  for (const Attribute& attribute : distinct_attributes(record.attributes))
    attributes.add_field(attribute.name, Value::text(attribute.value), memory);
  append_under(kAttributesKey, expected.attributes->compare(attributes, Match::Partial), found);
  return found;
}

std::vector<Mismatch> compare(const ExpectedError& expected, const Rejection& error,
                              Match /*match*/) {
  std::vector<Mismatch> found;
  if (!expected.code.empty() && expected.code != error.code)
    found.push_back({"code", expected.code, spelled(error)});
  if (!error.message.contains(expected.message))
    found.push_back(
        {"message", "one with " + in_quotes(expected.message), in_quotes(error.message)});
  if (expected.record)
    append_under("record", expected.record->compare(error.record.root, Match::Partial), found);
  return found;
}

class Judge {
 public:
  Judge(const CaseRun& run, bool reveal, Verdict& verdict) : run_(run), verdict_(verdict) {
    if (!reveal) hidden_ = run.hidden_values();
  }

  void check(const Case& test) {
    const Pipeline& pipeline = run_.pipeline();
    for (std::size_t stage = 0; stage < pipeline.user_stages().size(); ++stage) {
      std::span<const ExpectedError> errors;
      for (const Expectation& expectation : test.expectations) {
        const std::string& name = expectation.at.name;
        if (name.substr(0, name.find('.')) != pipeline.stages[stage].name) continue;
        check_records(expectation);
        if (expectation.errors) errors = *expectation.errors;
      }
      at_ = pipeline.stages[stage].name;
      check_list("error", errors, run_.errors(stage), Match::Partial);
    }
  }

 private:
  void check_records(const Expectation& expectation) {
    const Spot spot = locate(expectation, run_.pipeline());
    const std::vector<Record> records = run_.records(spot);
    at_ = expectation.at.name;
    if (expectation.records)
      check_list("record", std::span(*expectation.records), records, expectation.match);
    check_number("count", expectation.count, records.size());
    check_number("dropped", expectation.dropped, run_.dropped(spot.stage));
  }

  void check_number(const char* item, std::optional<std::size_t> expected, std::size_t found) {
    if (expected && expected != found)
      add({at_, item, "", std::to_string(*expected), std::to_string(found)});
  }

  // What agrees at both ends is set aside, so that one item too many or too few is one difference.
  template <typename Expected, typename Found>
  void check_list(const char* noun, std::span<const Expected> expected,
                  const std::vector<Found>& found, Match match) {
    const auto agree = [&](const Expected& a, const Found& b) {
      return compare(a, b, match).empty();
    };
    const std::size_t first = std::ranges::mismatch(expected, found, agree).in1 - expected.begin();
    std::size_t expected_end = expected.size();
    std::size_t found_end = found.size();
    while (std::min(expected_end, found_end) > first &&
           agree(expected[expected_end - 1], found[found_end - 1])) {
      --expected_end;
      --found_end;
    }
    for (std::size_t at = first; at < std::max(expected_end, found_end); ++at) {
      const std::string item = fmt::format("{} {}", noun, at + 1);
      if (at >= found_end) {
        add({at_, item, "", shown(spelled(expected[at])), kNothing});
      } else if (at >= expected_end) {
        add({at_, item, "", kNothing, shown(spelled(found[at]))});
      } else {
        for (const Mismatch& one : compare(expected[at], found[at], match))
          add({at_, item, shown(one.field), shown(one.expected), shown(one.found)});
      }
    }
  }

  std::string shown(const std::string& words) const {
    return text::abbreviate(hidden_.hide_in(words), kLongestValue);
  }

  void add(Difference difference) {
    if (verdict_.differences.size() == Verdict::kMostDifferences) {
      ++verdict_.more_differences;
    } else {
      verdict_.differences.push_back(std::move(difference));
    }
  }

  const CaseRun& run_;
  Verdict& verdict_;
  HiddenValues hidden_;
  std::string at_;
};

}  // namespace

Verdict judge(Pipeline pipeline, const Case& test, bool reveal) {
  const auto start = std::chrono::steady_clock::now();
  Verdict verdict{.name = test.name, .line = test.line};
  try {
    const CaseRun run(std::move(pipeline), test);
    Judge(run, reveal, verdict).check(test);
  } catch (const CaseError&) {
    throw;
  } catch (const std::exception& error) {
    verdict.failure = hide_secrets(text::make_valid(error.what()));
  }
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return verdict;
}

}  // namespace headrace::cases
