#include "runtime/pipeline/reference.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

#include "runtime/pipeline/guarantee.h"
#include "runtime/pipeline/queries.h"
#include "runtime/stage/format_settings.h"

namespace headrace {
namespace {

Json settings_json(const std::vector<Setting>& settings) {
  Json list = Json::array();
  for (const Setting& setting : settings) {
    Json json{{"key", setting.key},           {"kind", setting.kind},
              {"help", setting.help},         {"required", !setting.fallback},
              {"advanced", setting.advanced}, {"visits_fields", setting.visits_fields}};
    if (!setting.fallback.value_or("").empty()) json["default"] = setting.fallback.value_or("");
    if (!setting.choices.empty()) json["choices"] = setting.choices;
    if (setting.min != Setting().min) json["min"] = setting.min;
    if (setting.max != Setting().max) json["max"] = setting.max;
    if (!setting.when.key.empty())
      json["when"] = {{"key", setting.when.key}, {"value", setting.when.value}};
    if (!setting.children.empty()) json["settings"] = settings_json(setting.children);
    list.push_back(std::move(json));
  }
  return list;
}

std::string cell(const std::string& text) { return absl::StrReplaceAll(text, {{"|", "\\|"}}); }

void add_rows(const std::vector<Setting>& settings, const std::string& prefix, std::string& out) {
  for (const Setting& setting : settings) {
    const std::string kind = setting.choices.empty()
                                 ? absl::StrReplaceAll(setting.kind, {{"_", " "}})
                                 : fmt::format("`{}`", fmt::join(setting.choices, "`, `"));
    std::string fallback = setting.fallback.value_or("");
    fallback = !setting.fallback  ? "required"
               : fallback.empty() ? ""
                                  : fmt::format("`{}`", fallback);
    const std::string when =
        setting.when.key.empty()
            ? ""
            : fmt::format("With `{}: {}`. ", setting.when.key, setting.when.value);
    if (setting.key == "format" && setting.kind == "group") {
      out += fmt::format("| `format` | [a format](#formats-for-{}) | {} | {} |\n",
                         format_name(setting), fallback, setting.help);
      continue;
    }
    out += fmt::format("| `{}{}` | {} | {} | {}{} |\n", prefix, setting.key, kind, fallback, when,
                       cell(setting.help));
    const char* step = setting.kind == "groups"         ? "[]."
                       : setting.kind == "field_groups" ? ".PATH."
                                                        : ".";
    add_rows(setting.children, prefix + setting.key + step, out);
  }
}

std::string table(const std::vector<Setting>& settings) {
  if (settings.empty()) return "It has no settings of its own.\n";
  std::string out = "| Setting | Takes | Default | Meaning |\n|---|---|---|---|\n";
  add_rows(settings, "", out);
  return out;
}

// The choices that give a stage other outputs than it has by default.
Json outputs_by_choice(const StageType& type, const std::vector<std::string>& usual) {
  Json list = Json::array();
  for (const Setting& setting : stage_settings(type)) {
    for (const std::string& choice : setting.choices) {
      LoadContext context;
      const Document document(fmt::format("{}: {}", setting.key, choice), context.problems);
      context.document = &document;
      Settings settings(&document.root(), context, "");
      const std::vector<std::string> outputs = type.make(settings)->traits.outputs;
      if (outputs != usual)
        list.push_back({{"key", setting.key}, {"value", choice}, {"outputs", outputs}});
    }
  }
  return list;
}

// A table for the settings of all formats, and one for each format's own.
std::string format_markdown(const Setting& format) {
  const auto only_for = [&](const std::string& type) {
    std::vector<Setting> settings;
    for (Setting setting : format.children) {
      const std::string types = setting.when.key == "type" ? setting.when.value : "";
      if (type.empty() ? !types.empty() : !(' ' + types + ' ').contains(' ' + type + ' ')) continue;
      if (!types.empty()) setting.when = {};
      settings.push_back(std::move(setting));
    }
    return settings;
  };
  std::string out = fmt::format(
      "\n## Formats for {}\n\n`format: csv` is short for `format: {{type: csv}}`.\n\n{}",
      format_name(format), table(only_for("")));
  for (const std::string& type : format.children.front().choices)
    out += fmt::format("\n### `{}`\n\n{}", type, table(only_for(type)));
  return out;
}

}  // namespace

std::vector<Setting> rule_settings() {
  return declarations_of([](Settings& settings) { const Rule declared("", settings); });
}

std::vector<Setting> format_settings() {
  return declarations_of([](Settings& settings) {
    reader_setting(settings);
    writer_setting(settings);
  });
}

std::string format_name(const Setting& format) {
  return std::ranges::contains(format.children, "charset", &Setting::key) ? "reading" : "writing";
}

Json catalogue_json() {
  Json stages = Json::array();
  for (const auto& [name, type] : catalogue()) {
    Traits traits;
    declarations_of([&, make = type.make](Settings& settings) { traits = make(settings)->traits; });
    if (type.role == Role::Destination) traits.outputs.clear();
    stages.push_back(
        {{"type", name},
         {"role", role_name(type.role)},
         {"summary", type.info.summary},
         {"example", type.info.example},
         {"outputs", traits.outputs},
         {"outputs_when",
          type.role == Role::Processor ? outputs_by_choice(type, traits.outputs) : Json::array()},
         {"events", traits.has_events},
         {"settings", settings_json(stage_settings(type))}});
  }
  Json functions = Json::array();
  for (const FunctionInfo& function : list_functions()) {
    functions.push_back(
        {{"name", function.name}, {"signature", function.signature}, {"help", function.help}});
  }
  return {{"stages", std::move(stages)},
          {"guards", settings_json(guard_settings())},
          {"pipeline", settings_json(pipeline_settings())},
          {"rule", settings_json(rule_settings())},
          {"query", settings_json(query_settings())},
          {"functions", std::move(functions)}};
}

std::string stage_markdown(const StageType& type) {
  std::string out = fmt::format("### {}\n\n{}\n\n", type.info.type, type.info.summary);
  if (!type.info.example.empty()) {
    out += fmt::format("```yaml\ntype: {}\n{}\n```\n\n", type.info.type, type.info.example);
  }
  return out + table(stage_settings(type));
}

std::string formats_markdown(const StageType& type) {
  std::string out;
  for (const Setting& setting : stage_settings(type)) {
    if (setting.key == "format" && setting.kind == "group") out += format_markdown(setting);
  }
  return out;
}

std::string reference_markdown() {
  std::string out = fmt::format(
      "# Reference\n\nMade by `scripts/generate-docs`.\n\n"
      "## The pipeline file\n\n{}\n## Rules\n\n{}\n## Queries\n\n{}\n"
      "## Every processor and destination\n\n{}",
      table(pipeline_settings()), table(rule_settings()), table(query_settings()),
      table(guard_settings()));
  for (const auto& [role, title] : {std::pair(Role::Origin, "Origins"),
                                    {Role::Processor, "Processors"},
                                    {Role::Destination, "Destinations"}}) {
    out += fmt::format("\n## {}\n", title);
    for (const auto& [name, type] : catalogue()) {
      if (type.role == role) out += '\n' + stage_markdown(type);
    }
  }
  for (const Setting& format : format_settings()) out += format_markdown(format);
  out += "\n## Functions\n\n| Function | Result |\n|---|---|\n";
  for (const FunctionInfo& function : list_functions()) {
    out += fmt::format("| `{}` | {} |\n", function.signature, cell(function.help));
  }
  return out;
}

Json to_json(const Diagnostic& problem) {
  return {{"line", problem.place.line}, {"column", problem.place.column},
          {"message", problem.message}, {"hint", problem.hint},
          {"setting", problem.setting}, {"offset", problem.offset},
          {"length", problem.length}};
}

Json validation_json(const Pipeline& pipeline) {
  Json problems = Json::array();
  for (const Diagnostic& problem : pipeline.problems) problems.push_back(to_json(problem));
  Json json{{"valid", pipeline.problems.empty()}, {"problems", std::move(problems)}};
  if (!pipeline.problems.empty()) return json;
  const Guarantees guarantees = guarantees_of(pipeline);
  json["guarantees"] = Json::array();
  for (const auto& [stage, level, reason] : guarantees.destinations)
    json["guarantees"].push_back({{"stage", stage}, {"guarantee", level}, {"reason", reason}});
  json["notes"] = guarantees.notes;
  return json;
}

}  // namespace headrace
