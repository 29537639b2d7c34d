#include "runtime/pipeline/field_check.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "expr/secrets.h"
#include "record/text.h"
#include "runtime/stage/field_use.h"

namespace headrace {
namespace {

// Every field that a record may have at some place, by its `loosely` name. Nothing if any may be.
using Possible = std::optional<std::map<std::string, std::string>>;

Possible either(Possible one, const Possible& other) {
  if (!one || !other) return std::nullopt;
  one->insert(other->begin(), other->end());
  return one;
}

Possible added_by(const FieldUse& use) {
  if (use.others == FieldUse::Others::Unknown) return std::nullopt;
  Possible fields(std::in_place);
  for (const FieldPath& path : use.adds) {
    const std::optional<std::string> name = first_name(path);
    if (!name) return std::nullopt;
    fields->emplace(loosely(*name), *name);
  }
  return fields;
}

std::vector<FieldPath> needed_by(const PipelineStage& stage) {
  FieldUse guards{.needs = stage.guards.required_fields};
  for (const Expression& condition : stage.guards.preconditions) need_fields_of(condition, guards);
  std::vector<FieldPath> needs = stage.instance->traits.fields.needs;
  needs.insert(needs.end(), guards.needs.begin(), guards.needs.end());
  return needs;
}

// Where `name` stands in `text` as a step of a path: after a slash, a dot or a quote.
std::size_t find_step(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name, 1); at != text.npos; at = text.find(name, at + 1)) {
    const std::string_view rest = text.substr(at + name.size());
    const bool ends = rest.empty() || !(absl::ascii_isalnum(rest[0]) || rest[0] == '_');
    if (ends && std::string_view("/.'\"").contains(text[at - 1])) return at;
  }
  return text.npos;
}

// The first setting below `node` that names the field. A stage does not say which one it was.
std::optional<Diagnostic> find_mention(const Node& node, const std::string& setting,
                                       const std::string& name, const Document& document) {
  if (const std::size_t at = find_step(node.text, name); at != std::string::npos) {
    return Diagnostic{.place = document.place_of(document.offset_within(node, at)),
                      .setting = setting,
                      .offset = at,
                      .length = name.size()};
  }
  for (std::size_t index = 0; index < node.items.size(); ++index) {
    const Node& item = node.items[index];
    if (item.key == "inputs") continue;
    const std::string below =
        fmt::format("{}/{}", setting, node.kind == Node::List ? std::to_string(index) : item.key);
    if (auto mention = find_mention(item, below, name, document)) return mention;
    if (find_step(item.key, name) != std::string::npos)
      return Diagnostic{.place = document.place_of(item.key_offset), .setting = below};
  }
  return std::nullopt;
}

std::string hint_for(const std::string& name, const Possible::value_type& fields) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const auto& field : fields) names.push_back(field.second);
  if (std::string near = text::suggest(name, names); !near.empty()) return near;
  return text::abbreviate(fmt::format("Its input has only: {}.", fmt::join(names, ", ")), 200);
}

void check_stage(const PipelineStage& stage, const Node& node, const Possible::value_type& input,
                 LoadContext& context) {
  const std::string setting = "stages/" + stage.name;
  std::set<std::string> reported;
  for (const FieldPath& path : needed_by(stage)) {
    const std::optional<std::string> name = first_name(path);
    if (!name || input.contains(loosely(*name)) || !reported.insert(*name).second) continue;
    Diagnostic problem =
        find_mention(node, setting, *name, *context.document)
            .value_or(Diagnostic{context.document->place_of(node.key_offset), "", "", setting});
    problem.message = hide_secrets(
        fmt::format("no record that reaches '{}' has the field {}", stage.name, path_step(*name)));
    problem.hint = hide_secrets(hint_for(*name, input));
    context.problems.push_back(std::move(problem));
  }
}

}  // namespace

void check_fields(const Pipeline& pipeline, const Node& stages, LoadContext& context) {
  std::vector<Possible> at_port(pipeline.ports.size());  // Ports for events stay unknown.
  for (const PipelineStage& stage : pipeline.user_stages()) {
    Possible input(std::in_place);
    for (const std::size_t port : stage.inputs) input = either(std::move(input), at_port[port]);
    const FieldUse& use = stage.instance->traits.fields;
    if (stage.type->role == Role::Origin) {
      if (use.others != FieldUse::Others::Dropped) input.reset();
    } else if (input) {
      check_stage(stage, *stages.find(stage.name), *input, context);
    }
    const Possible added = added_by(use);
    for (std::size_t output = 0; output < stage.port_count; ++output) {
      at_port[stage.first_port + output] = drops_others(use, output) ? added : either(added, input);
    }
  }
}

}  // namespace headrace
