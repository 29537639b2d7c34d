#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "record/batch.h"
#include "record/field_path.h"

namespace headrace {

// How deep brackets, calls and chains of operators may go. Code may recurse over an expression.
constexpr int kMaxExpressionDepth = 256;
// The longest text that an expression may build.
constexpr std::size_t kMaxResultBytes = std::size_t{64} << 20;

// What the `pipeline:` functions tell.
struct PipelineFacts {
  std::string id;
  std::string title;
  std::string version;
  std::int64_t start_time = 0;  // Microseconds since 1970.
};

// How records come to a stage. Known only once the stages are linked.
struct Route {
  std::string creator;
  std::string path;
};

// What the names in an expression mean while it is compiled.
struct Scope {
  // Scalars. Expressions copy what they use.
  std::map<std::string, Value, std::less<>> parameters;
  // Where a relative file name starts.
  std::filesystem::path folder;
  // Whether `record`, the `record:` functions and those that vary, as `uuid()` does, may be used.
  bool has_record = true;
  // Whether `YYYY()` and the other directory-template functions may be used.
  bool has_time = false;
  // Whether the `f:` functions may be used.
  bool has_field = false;
  // Whether the `drift:` functions and `alert:info()` may be used.
  bool has_rule = false;
  PipelineFacts pipeline;
  std::shared_ptr<const Route> route;
};

class DriftState;

// The field that a stage is at, for the `f:` functions.
struct VisitedField {
  const Value* value = nullptr;
  const VisitedField* parent = nullptr;  // Null for the root.
  std::uint32_t slot = 0;                // In its parent.

  // Its index, in a list; nothing for the root.
  std::string_view name(Arena& arena) const;
  std::string path() const;
};

// What an expression is evaluated against. A failure is noted here rather than thrown, because bad
// records can be as common as good ones.
struct Evaluation {
  explicit Evaluation(Batch& batch) : batch(batch) {}

  // Turns to the next record, and forgets an earlier failure.
  void start(const Record& next) {
    record = &next;
    error.clear();
  }
  void set_time(absl::Time now, absl::TimeZone zone) {
    const absl::TimeZone::CivilInfo civil = zone.At(now);
    time = civil.cs;
    millisecond = static_cast<int>(absl::ToInt64Milliseconds(civil.subsecond));
  }
  bool failed() const { return !error.empty(); }
  // Keeps the first failure. Returns null, for the caller to return in turn.
  Value fail(std::string message);

  Batch& batch;  // Results live in its memory.
  const Record* record = nullptr;
  const VisitedField* field = nullptr;
  DriftState* drift = nullptr;
  absl::CivilSecond time;  // For directory templates, in the stage's zone.
  int millisecond = 0;
  std::string error;
};

namespace expr {
struct Part;
}  // namespace expr

// A compiled template: text with `${...}` parts. Immutable, cheap to copy, safe on many threads.
class Expression {
 public:
  // The empty text.
  Expression();
  // Throws `SyntaxError`, with the faulty span in `source`.
  static Expression compile(std::string_view source, const Scope& scope);

  // Each result means nothing if `evaluation.failed()`. It lives as long as the batch and this
  // expression both do, and a list or map in it may alias the record.
  Value evaluate(Evaluation& evaluation) const;
  bool evaluate_condition(Evaluation& evaluation) const;
  std::string_view evaluate_text(Evaluation& evaluation) const;

  const std::string& source() const;
  // The result, if compiling already gave it.
  const Value* constant() const;
  // Whether its result may change from record to record, as the clock and `uuid()` do too.
  // `f:name()` alone does not count, so that its result can be kept for each name.
  bool uses_record() const;
  // Whether it needs `Evaluation::drift`, and so must see records in order.
  bool uses_drift() const;
  // The fields that it reads; the root where that is not known before it runs.
  std::vector<FieldPath> fields_read() const;
  // The runs of text and the `${...}` parts, in order, each as an expression of its own.
  std::vector<Expression> parts() const;

 private:
  explicit Expression(std::shared_ptr<const expr::Part> part);

  std::shared_ptr<const expr::Part> part_;  // Keeps its whole program alive.
};

// One entry of the function table, for docs and completion.
struct FunctionInfo {
  std::string name;       // str:substring
  std::string signature;  // str:substring(text, from, to)
  std::string help;
};
std::vector<FunctionInfo> list_functions();

}  // namespace headrace
