#include "runtime/pipeline/parameters.h"

#include <fmt/format.h>

#include "record/scalar.h"
#include "record/text.h"

namespace headrace {
namespace {

// A number stays a number, so that `record.amount > limit` compares by value. It keeps its digits.
Value typed(std::string_view text) {
  if (text == "true" || text == "false") return Value::boolean(text == "true");
  return parse_number(text).value_or(Value::text(text));
}

}  // namespace

void load_parameters(const Node* section, const std::map<std::string, std::string>& overrides,
                     LoadContext& context, Arena& arena) {
  const Node none{.kind = Node::Map};
  if (section == nullptr) section = &none;
  const auto report = [&](const Node& node, std::string message, std::string hint) {
    context.problems.push_back({context.document->place_of(node.offset), std::move(message),
                                std::move(hint), "parameters"});
  };
  if (section->kind != Node::Map) {
    report(*section, "'parameters' takes `name: default` lines", "");
    return;
  }

  static const Regex name_pattern("[A-Za-z_][A-Za-z0-9_]*");
  std::vector<std::string> names;
  for (const Node& parameter : section->items) {
    const std::string& name = names.emplace_back(parameter.key);
    std::string text = parameter.text;
    if (const auto given = overrides.find(name); given != overrides.end()) {
      text = text::make_valid(given->second);
      context.overridden.insert(name);
    } else if (parameter.kind == Node::Null) {
      report(parameter, fmt::format("the parameter '{}' has no default", name),
             fmt::format("Give it a value with -p {}=VALUE.", name));
    } else if (parameter.kind != Node::Scalar) {
      report(parameter, fmt::format("the parameter '{}' is one value, not a list or map", name),
             "");
    } else {
      const Node alone{.kind = Node::Map, .items = {parameter}};
      text = Settings(&alone, context, "parameters").text({.key = name, .fallback = ""});
    }
    if (!name_pattern.match_whole(name)) {
      report(parameter, fmt::format("'{}' cannot be the name of a parameter", name),
             "Use letters, digits and '_', and do not start with a digit.");
    }
    const std::string_view kept = arena.copy(text);
    context.scope.parameters[name] = parameter.quoted ? Value::text(kept) : typed(kept);
  }

  for (const auto& [name, value] : overrides) {
    if (section->find(name) != nullptr) continue;
    std::string hint = text::suggest(name, names);
    if (hint.empty() && !names.empty()) hint = fmt::format("It has: {}.", fmt::join(names, ", "));
    report(*section, fmt::format("the pipeline has no parameter '{}'", name), std::move(hint));
  }
}

}  // namespace headrace
