#include "expr/function.h"

#include <fmt/format.h>

#include <algorithm>

#include "record/text.h"

namespace headrace {
namespace expr {
namespace {

const std::vector<Function>& table() {
  static const std::vector<Function> functions = [] {
    std::vector<Function> all;
    for (const auto group :
         {record_functions(), text_functions(), pattern_functions(), escape_functions(),
          math_functions(), time_functions(), file_functions(), container_functions(),
          base64_functions(), directory_functions(), context_functions(), environment_functions(),
          field_functions(), drift_functions()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return functions;
}

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

// Refuses a call that has nothing to work on where it stands, and notes what it depends on.
void meet_needs(Builder& builder, const Call& call) {
  const Scope& scope = builder.scope();
  const Needs needs = call.function->needs;
  const auto require = [&](bool is_there, std::string_view what, std::string hint) {
    if (is_there) return;
    refuse(call.range,
           fmt::format("there is no {} here for {}() to use", what, call.function->name()),
           std::move(hint));
  };
  switch (needs) {
    case Needs::Nothing:
      return;
    case Needs::Time:
      return require(scope.has_time, "time",
                     "It works in the path of a destination that writes files.");
    case Needs::FieldName:
    case Needs::Field:
    case Needs::FieldsAround:
      require(scope.has_field, "field",
              "It works in a stage that visits many fields, such as map_fields.");
      break;
    case Needs::Run:
      if (scope.has_record) break;
      refuse(call.range,
             fmt::format("{}() varies, and this must be known before the pipeline runs",
                         call.function->name()),
             "Use a constant, a parameter or pipeline:startTime().");
    case Needs::Drift:
      require(scope.has_rule, "rule", "It works in a rule's `condition` and `alert`.");
      builder.use_drift();
      break;
    case Needs::Record:
    case Needs::WholeRecord:
      break;
  }
  if (needs != Needs::FieldName) builder.use_record(call.range);
  if (needs == Needs::WholeRecord || needs == Needs::FieldsAround) builder.note_read(FieldPath());
}

}  // namespace

std::size_t Function::arity() const {
  return signature.ends_with("()") ? 0 : std::ranges::count(signature, ',') + 1;
}

const Function* find_function(std::string_view name) {
  const auto found = std::ranges::find(table(), name, &Function::name);
  return found == table().end() ? nullptr : &*found;
}

void refuse_function(std::string_view name, Range range) {
  std::vector<std::string> names;
  // The right name under a wrong prefix may be too far for a spelling check to find.
  std::vector<std::string> namesakes;
  for (const Function& function : table()) {
    names.emplace_back(function.name());
    if (without_prefix(function.name()) == without_prefix(name)) namesakes.push_back(names.back());
  }
  std::string hint = text::suggest(name, namesakes.empty() ? names : namesakes);
  if (hint.empty() && !namesakes.empty())
    hint = fmt::format("Did you mean '{}'?", namesakes.front());
  refuse(range, fmt::format("there is no function '{}'", name), std::move(hint));
}

Term compile_call(Builder& builder, const Call& call) {
  const Function& function = *call.function;
  if (call.arguments.size() != function.arity()) {
    refuse(call.range,
           fmt::format("{} takes {} argument{}, not {}", function.name(), function.arity(),
                       function.arity() == 1 ? "" : "s", call.arguments.size()),
           fmt::format("Write {}.", function.signature));
  }
  meet_needs(builder, call);
  Term term = function.compile(builder, call);
  term.function = function.name();
  return term;
}

}  // namespace expr

std::vector<FunctionInfo> list_functions() {
  std::vector<FunctionInfo> functions;
  for (const expr::Function& function : expr::table()) {
    functions.push_back({std::string(function.name()), std::string(function.signature),
                         std::string(function.help)});
  }
  return functions;
}

}  // namespace headrace
