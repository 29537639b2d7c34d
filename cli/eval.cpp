#include <absl/time/clock.h>
#include <fmt/format.h>

#include "cli/loading.h"
#include "expr/secrets.h"
#include "formats/json/json_text.h"
#include "record/text.h"
#include "runtime/log.h"

namespace headrace::cli {
namespace {

Record make_record(const EvalArguments& arguments, Memory& memory) {
  Record record;
  try {
    record.root = parse_json(arguments.record, memory);
  } catch (const FormatError& error) {
    throw UsageError(fmt::format("--record is {}", error.what()));
  }
  for (const auto& [name, value] : parse_assignments(arguments.attributes)) {
    record.attributes =
        with_attribute(record.attributes, name, text::make_valid(value), memory.arena);
  }
  return record;
}

void print_syntax_error(std::string_view source, const SyntaxError& error) {
  const auto width = [&](std::size_t from, std::size_t length) {
    return text::length(printable(source.substr(std::min(from, source.size()), length)));
  };
  fmt::print(stderr, "error: {}\n  {}\n  {}{}\n", printable(hide_secrets(error.what())),
             printable(source), std::string(width(0, error.offset), ' '),
             std::string(std::max<std::size_t>(width(error.offset, error.length), 1), '^'));
  if (!error.hint.empty()) fmt::print(stderr, "  {}\n", error.hint);
}

}  // namespace

int eval(const EvalArguments& arguments) {
  const std::string source = text::make_valid(arguments.expression);
  Batch batch;
  const Record record = make_record(arguments, batch.memory);
  Expression expression;
  try {
    expression = Expression::compile(source, {.folder = ".", .has_time = true});
  } catch (const SyntaxError& error) {
    print_syntax_error(source, error);
    return kWrongUsage;
  }
  Evaluation evaluation(batch);
  evaluation.set_time(absl::Now(), absl::UTCTimeZone());
  evaluation.start(record);
  const Value result = expression.evaluate(evaluation);
  if (evaluation.failed()) throw std::runtime_error(evaluation.error);
  Buffer json;
  if (!append_json(result, json)) throw std::runtime_error("the result is infinite or undefined");
  fmt::print("{}\n", hide_secrets(std::string(json.view())));
  return kDone;
}

}  // namespace headrace::cli
