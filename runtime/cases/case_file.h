#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record/field_path.h"
#include "runtime/cases/pattern.h"

namespace headrace::cases {

using Texts = std::map<std::string, std::string>;

// A stage or an output as a case names it, and where.
struct Mention {
  std::string name;
  std::size_t offset = 0;
};

struct InputRecord {
  Value root;
  Texts attributes;
};

// What a stand-in does with the records that fit.
struct Answer {
  std::optional<Pattern> when;
  std::optional<std::size_t> input;  // Only what was made from this piece of input, from 1.
  std::vector<std::pair<FieldPath, Value>> set;
  std::string error;  // A code.
  bool drops = false;
};

struct StandIn {
  Mention stage;
  std::vector<Answer> answers;
};

struct ExpectedRecord {
  Pattern root;
  std::optional<Pattern> attributes;
};

struct ExpectedError {
  std::string code;
  std::string message;  // A part of it.
  std::optional<Pattern> record;
};

struct Expectation {
  Mention at;
  Match match = Match::Whole;
  std::optional<std::vector<ExpectedRecord>> records;
  std::optional<std::size_t> count;
  std::optional<std::vector<ExpectedError>> errors;
  std::optional<std::size_t> dropped;
};

struct Case {
  std::string name;
  int line = 1;
  Texts parameters;
  Texts attributes;
  std::optional<std::string> text;  // In the origin's format; or else,
  std::vector<InputRecord> records;
  std::vector<StandIn> stand_ins;
  std::vector<Expectation> expectations;
};

// The cases of one pipeline.
class CaseFile {
 public:
  static constexpr int kFormatVersion = 1;

  explicit CaseFile(std::string source);

  // It may be used only if there are none.
  const std::vector<Diagnostic>& problems() const { return problems_; }
  const std::vector<Case>& cases() const { return cases_; }
  Diagnostic describe(const CaseError& error) const;

 private:
  std::vector<Diagnostic> problems_;
  Document document_;
  Memory memory_;
  std::vector<Case> cases_;
};

// NAME.test.yml for NAME.yaml. It does not end in .yaml, so nothing takes it for a pipeline.
std::filesystem::path case_file_of(const std::filesystem::path& pipeline);

// `source`, which may be empty, with one more case and nothing else changed. `yaml` is the case's
// name and settings, not indented. Throws `std::invalid_argument`.
std::string with_case(std::string source, const std::string& yaml);

}  // namespace headrace::cases
