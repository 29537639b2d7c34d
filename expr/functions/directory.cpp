#include <fmt/format.h>

#include <algorithm>

#include "expr/call.h"
#include "record/time_text.h"

namespace headrace::expr {
namespace {

// Largest first.
constexpr Text kUnits[] = {"YYYY", "YY", "MM", "DD", "hh", "mm", "ss", "SSS"};

Text padded(Evaluation& evaluation, std::int64_t number, int width) {
  char* digits = evaluation.batch.memory.arena.allocate<char>(16);
  return {digits, write_padded(static_cast<int>(number), width, digits)};
}

Text round_down(Evaluation& evaluation, std::int64_t step, std::int64_t number) {
  return padded(evaluation, number - number % step, 2);
}

Term compile_every(Builder& builder, const Call& call) {
  const Term& unit = call.arguments[1];
  if (unit.function != "hh" && unit.function != "mm" && unit.function != "ss") {
    refuse(unit.range, "the unit of every() must be hh(), mm() or ss()");
  }
  const int whole = unit.function == "hh" ? 24 : 60;
  const std::int64_t step = builder.known(call.arguments[0], to_integer);
  if (step < 1 || whole % step != 0) {
    refuse(call.arguments[0].range, fmt::format("'{}' does not divide {}", step, whole));
  }
  return apply(builder, call, round_down);
}

}  // namespace

void check_time_units(std::span<const Call> calls) {
  const Call* every = nullptr;
  for (const Call& call : calls) {
    if (call.function->name() != "every") continue;
    if (every != nullptr) refuse(call.range, "a template may use every() only once");
    every = &call;
  }
  if (every == nullptr) return;
  const std::span smaller(std::ranges::find(kUnits, every->arguments[1].function) + 1,
                          std::end(kUnits));
  for (const Call& call : calls) {
    if (std::ranges::contains(smaller, call.function->name())) {
      refuse(call.range, "every() must be on the template's smallest unit of time");
    }
  }
}

std::span<const Function> directory_functions() {
  constexpr Needs kTime = Needs::Time;
  static const Function functions[] = {
      {"YYYY()", "In a directory template, the year as four digits.",
       +[](Evaluation& e) { return padded(e, e.time.year(), 4); }, kTime},
      {"YY()", "The year's last two digits.",
       +[](Evaluation& e) { return padded(e, e.time.year() % 100, 2); }, kTime},
      {"MM()", "The month, 01 to 12.", +[](Evaluation& e) { return padded(e, e.time.month(), 2); },
       kTime},
      {"DD()", "The day of the month, 01 to 31.",
       +[](Evaluation& e) { return padded(e, e.time.day(), 2); }, kTime},
      {"hh()", "The hour, 00 to 23.", +[](Evaluation& e) { return padded(e, e.time.hour(), 2); },
       kTime},
      {"mm()", "The minute, 00 to 59.",
       +[](Evaluation& e) { return padded(e, e.time.minute(), 2); }, kTime},
      {"ss()", "The second, 00 to 59.",
       +[](Evaluation& e) { return padded(e, e.time.second(), 2); }, kTime},
      {"SSS()", "The millisecond, 000 to 999.",
       +[](Evaluation& e) { return padded(e, e.millisecond, 3); }, kTime},
      {"every(step, unit)",
       "hh(), mm() or ss(), rounded down to a multiple of the step, which must divide 24 or 60. "
       "Use it once, on a template's smallest unit.",
       compile_every, kTime},
  };
  return functions;
}

}  // namespace headrace::expr
