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
          container_functions(), directory_functions(), environment_functions()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return functions;
}

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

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
  std::string hint;
  for (const Function& function : table()) {
    names.emplace_back(function.name());
    // The right name under a wrong prefix is too far for a spelling check to find.
    if (hint.empty() && without_prefix(function.name()) == without_prefix(name)) {
      hint = fmt::format("Did you mean '{}'?", function.name());
    }
  }
  refuse(range, fmt::format("there is no function '{}'", name),
         hint.empty() ? text::suggest(name, names) : hint);
}

Term compile_call(Builder& builder, const Call& call) {
  const Function& function = *call.function;
  if (call.arguments.size() != function.arity()) {
    refuse(call.range,
           fmt::format("{} takes {} argument{}, not {}", function.name(), function.arity(),
                       function.arity() == 1 ? "" : "s", call.arguments.size()),
           fmt::format("Write {}.", function.signature));
  }
  if (function.needs == Needs::Record || function.needs == Needs::WholeRecord) {
    builder.use_record(call.range);
  }
  if (function.needs == Needs::WholeRecord) builder.note_read(FieldPath());
  if (function.needs == Needs::Time && !builder.scope().has_time) {
    refuse(call.range, fmt::format("there is no time here for {}() to use", function.name()),
           "It works in the path of a destination that writes files.");
  }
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
