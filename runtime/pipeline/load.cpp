#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "expr/normal_path.h"
#include "expr/secrets.h"
#include "record/scalar.h"
#include "record/text.h"
#include "runtime/pipeline/field_check.h"
#include "runtime/pipeline/links.h"
#include "runtime/pipeline/parameters.h"
#include "runtime/pipeline/pipeline.h"
#include "runtime/pipeline/queries.h"
#include "runtime/pipeline/routes.h"
#include "runtime/pipeline/supervision.h"
#include "runtime/pipeline/whole_input.h"
#include "runtime/plugins/plugins.h"
#include "runtime/stage/runs_files.h"

namespace headrace {
namespace {

constexpr std::size_t kMaxStages = 1000;

// The parts of the file that have a loader of their own.
struct Sections {
  const Node* parameters;
  const Node* stages;
  const Node* errors;
  const Node* rules;
  const Node* queries;
};

Sections declare_sections(Settings& top) {
  Sections sections{};
  sections.parameters = top.raw({.key = "parameters",
                                 .help = "Names and their defaults. Use one as `${name}`, and "
                                         "override it with `-p name=value`.",
                                 .fallback = ""},
                                "parameters");
  sections.stages = top.raw({.key = "stages", .help = "The stages, by name."}, "stages");
  sections.errors = top.raw({.key = "errors",
                             .help = "The destination for error records, or `discard`. If not "
                                     "given, they go to `errors` in the state folder.",
                             .fallback = ""},
                            "destination");
  sections.rules =
      top.raw({.key = "rules", .help = "The rules, by name.", .fallback = ""}, "rules");
  sections.queries = top.raw(
      {.key = "queries", .help = "The queries that the daemon publishes, by name.", .fallback = ""},
      "queries");
  top.raw({.key = "layout", .help = "Where the canvas draws each stage.", .fallback = ""},
          "layout");
  return sections;
}

void read_top_level(Settings& top, Pipeline& pipeline) {
  const std::int64_t version =
      top.integer({.key = "version", .help = "The file's format version: 1.", .min = 1});
  if (version > Pipeline::kFormatVersion) {
    top.problem("version", fmt::format("format version {} needs a newer Headrace", version));
  }
  pipeline.title = top.text({.key = "title", .help = "A name for people.", .fallback = ""});
  top.text({.key = "description", .help = "What the pipeline is for.", .fallback = ""});
  pipeline.supervision = read_supervision(top);
  pipeline.max_errors = top.threshold(
      {.key = "max_errors",
       .help = "A run that rejects more than this count or share of its records exits with 1.",
       .fallback = "50%"});
  pipeline.keep_originals = top.duration(
      {.key = "keep_originals",
       .help = "How long the unmasked originals of error records stay in the state folder.",
       .fallback = "30d",
       .min = 1000,
       .advanced = true});
}

void describe(const Node* node, std::string& out) {
  if (node == nullptr) return;
  out += fmt::format("{:?}{:?}(", node->key, node->text);
  for (const Node& item : node->items) describe(&item, out);
  out += ')';
}

Guards read_guards(Settings& settings) {
  settings.texts({.key = "inputs",
                  .help = "The stages whose records it takes, each as `stage` or `stage.output`."});
  Guards guards;
  guards.required_fields =
      settings.fields({.key = "required_fields",
                       .help = "Rejects a record that lacks one of these. Null and empty pass.",
                       .fallback = ""});
  guards.preconditions = settings.conditions(
      {.key = "preconditions", .help = "Rejects a record for which one is false.", .fallback = ""});
  guards.on_error = settings.choice<OnError>(
      {.key = "on_error",
       .help = "Makes a rejected record an error record, drops it, or fails the run.",
       .fallback = "error",
       .choices = {"error", "discard", "stop"}});
  return guards;
}

const StageType* read_type(Settings& settings) {
  const std::string name = settings.text({.key = "type", .help = "`headrace stages` lists them."});
  if (const auto found = catalogue().find(name); found != catalogue().end()) return &found->second;
  if (settings.sound()) {
    std::vector<std::string> names;
    for (const auto& entry : catalogue()) names.push_back(entry.first);
    std::string hint = text::suggest(name, names);
    if (const auto refusals = plugin_refusals(name); !refusals.empty())
      hint += (hint.empty() ? "" : " ") + refusals.front();
    settings.problem("type", fmt::format("unknown stage type '{}'", name),
                     hint.empty() ? "`headrace stages` lists them." : hint);
  }
  return nullptr;
}

PipelineStage load_stage(const Node& node, std::string name, const std::string& path, bool linked,
                         LoadContext& context, const LoadOptions& options) {
  Settings settings(&node, context, path);
  PipelineStage stage{.name = std::move(name), .type = read_type(settings)};
  if (stage.type == nullptr) return stage;
  const bool is_origin = stage.type->role == Role::Origin;
  stage.owner = fmt::format("{}/{}", stage.type->info.type, is_origin ? "" : stage.name);
  for (const Node& setting : node.items) describe(&setting, stage.fingerprint);
  try {
    stage.instance = stage.type->make(settings);
  } catch (const std::exception& error) {  // A plugin's may throw.
    settings.problem("", error.what());
    return {.name = std::move(stage.name)};
  }
  if (linked && !is_origin) stage.guards = read_guards(settings);
  settings.finish();
  stage.sound = settings.sound();
  if (options.connect && stage.sound) {
    try {
      stage.instance->check_connection();
    } catch (const std::exception& error) {
      settings.problem("", error.what());
    }
  }
  return stage;
}

void load_stages(const Node& section, LoadContext& context, const LoadOptions& options,
                 Settings& top, Pipeline& pipeline) {
  if (section.kind != Node::Map || section.items.size() > kMaxStages) {
    top.problem("stages", fmt::format("'stages' takes up to {} stages, each as `name:` with its "
                                      "settings below",
                                      kMaxStages));
    return;
  }
  std::vector<DraftStage> drafts;
  std::map<std::string, std::shared_ptr<Route>> routes_to;
  for (const Node& node : section.items) {
    const std::string path = "stages/" + node.key;
    if (node.key.empty() || node.key.find_first_of("./$") != std::string::npos) {
      context.problems.push_back({context.document->place_of(node.key_offset),
                                  fmt::format("'{}' cannot be the name of a stage", node.key),
                                  "Leave out '.', '/' and '$'.", path});
    }
    context.scope.route = routes_to[node.key] = std::make_shared<Route>();
    drafts.push_back({load_stage(node, node.key, path, true, context, options), &node});
  }
  link_stages(std::move(drafts), section, context, pipeline);
  context.scope.route = nullptr;
  const Routes routes(pipeline);
  for (const PipelineStage& stage : pipeline.stages) {
    if (const auto& route = routes_to[stage.name]) *route = routes.through(stage.inputs);
  }
}

Node map_of(std::initializer_list<std::pair<std::string, std::string>> entries) {
  Node map{.kind = Node::Map};
  for (const auto& [key, text] : entries) {
    map.items.push_back({.kind = Node::Scalar, .text = text, .key = key});
  }
  return map;
}

// Adds the destinations of the error records and of their originals.
void load_error_stages(const Node* section, LoadContext& context, const LoadOptions& options,
                       Settings& top, Pipeline& pipeline) {
  const Node trash = map_of({{"type", "trash"}});
  const auto add = [&](const Node& node, const char* name, LoadContext& with) {
    return &pipeline.stages.emplace_back(load_stage(node, name, "errors", false, with, options));
  };
  const auto add_in_state = [&](const char* name, const std::string& folder) {
    LoadContext own{.document = context.document, .scope = {.folder = pipeline.state_folder}};
    add(map_of({{"type", "local_fs"}, {"path", folder}}), name, own);
  };

  // The '.' keeps these names apart from any stage's.
  if (section == nullptr) {
    add_in_state(".errors", "errors");
  } else {
    const Node* type = section->kind == Node::Map ? section->find("type") : section;
    const bool discard = type != nullptr && type->text == "discard";
    const PipelineStage* stage = add(discard ? trash : *section, ".errors", context);
    if (stage->type != nullptr && stage->type->role != Role::Destination) {
      top.problem("errors", "error records go to a destination", "Use `type: local_fs`.");
    }
  }
  if (const StageType* type = pipeline.stages.back().type; type && type->info.type == "trash") {
    add(trash, ".originals", context);
  } else {
    add_in_state(".originals", kOriginalsFolder);
  }
}

void load_rules(const Node& section, LoadContext& context, Settings& top, Pipeline& pipeline) {
  if (section.kind != Node::Map) {
    top.problem("rules", "'rules' takes rules, each as `name:` with its settings below");
    return;
  }
  const Routes routes(pipeline);
  context.scope.has_rule = true;
  for (const Node& node : section.items) {
    const auto route = std::make_shared<Route>();
    context.scope.route = route;
    Settings settings(&node, context, "rules/" + node.key);
    Rule rule(node.key, settings);
    try {
      const auto stage = std::ranges::find(pipeline.stages, rule.link, &PipelineStage::name);
      if (rule.kind == Rule::Kind::Errors && stage != pipeline.stages.end()) {
        rule.stage = stage - pipeline.stages.begin();
      } else if (!rule.link.empty()) {
        rule.port = find_port(pipeline, rule.link);
        rule.stage = pipeline.ports[rule.port].stage;
      }
    } catch (const SyntaxError& error) {
      settings.problem("link", error);
    }
    settings.finish();
    if (!settings.sound()) continue;
    if (rule.port < pipeline.ports.size()) *route = routes.through({&rule.port, 1});
    pipeline.rules.push_back(std::move(rule));
  }
  context.scope.has_rule = false;
  context.scope.route = nullptr;
}

std::string hash_of(std::string_view content) {
  return fmt::format("{:016x}", XXH3_64bits(content.data(), content.size()));
}

std::string fingerprint(const Sections& sections, const LoadOptions& options) {
  std::string content;
  describe(sections.parameters, content);
  describe(sections.stages, content);
  describe(sections.errors, content);
  for (const auto& [name, value] : options.parameters)
    content += fmt::format("{}={:?}", name, value);
  return hash_of(content);
}

void add_code_to_fingerprint(Pipeline& pipeline) {
  for (const PipelineStage& stage : pipeline.stages) {
    const auto* runner = dynamic_cast<const RunsFiles*>(stage.instance.get());
    if (runner != nullptr && !runner->code_in_files().empty())
      pipeline.fingerprint = hash_of(pipeline.fingerprint.append(runner->code_in_files()));
  }
}

}  // namespace

void introduce_stages(Pipeline& pipeline) {
  std::vector<Stage*> stages;
  stages.reserve(pipeline.stages.size());
  for (const PipelineStage& stage : pipeline.stages) stages.push_back(stage.instance.get());
  for (Stage* stage : stages) stage->meet(stages);
}

std::filesystem::path state_folder_of(const LoadOptions& options) {
  const auto folder = options.state_folder.empty()
                          ? options.file.parent_path() / ".headrace" / options.file.stem()
                          : options.state_folder;
  return normal_path(folder);
}

Pipeline load_pipeline(const LoadOptions& options) {
  return load_pipeline(read_file(options.file, Document::kMaxBytes + 1), options);
}

Pipeline load_pipeline(std::string source, const LoadOptions& options) {
  Pipeline pipeline{.source = source,
                    .state_folder = state_folder_of(options),
                    .parameter_text = std::make_unique<Arena>()};
  LoadContext context;
  context.scope.folder = std::filesystem::absolute(options.file).parent_path();
  const Document document(std::move(source), context.problems);
  context.document = &document;
  const bool parsed = document.root().kind != Node::Null || context.problems.empty();

  Settings top(parsed ? &document.root() : nullptr, context, "");
  const Sections sections = declare_sections(top);
  pipeline.fingerprint = fingerprint(sections, options);
  PipelineFacts& facts = context.scope.pipeline;
  facts.id = facts.title = options.file.stem();
  facts.version = pipeline.fingerprint;
  facts.start_time = now_microseconds() / 1000 * 1000;
  if (parsed)
    load_parameters(sections.parameters, options.parameters, context, *pipeline.parameter_text);
  read_top_level(top, pipeline);
  if (!pipeline.title.empty()) facts.title = pipeline.title;
  top.finish();
  if (sections.stages != nullptr) load_stages(*sections.stages, context, options, top, pipeline);
  if (sections.rules != nullptr) load_rules(*sections.rules, context, top, pipeline);
  if (sections.queries != nullptr) pipeline.queries = load_queries(*sections.queries, context, top);
  load_error_stages(sections.errors, context, options, top, pipeline);
  add_code_to_fingerprint(pipeline);
  if (context.problems.empty()) introduce_stages(pipeline);
  if (context.problems.empty() && sections.stages != nullptr)
    check_fields(pipeline, *sections.stages, context);
  if (context.problems.empty()) check_whole_input(pipeline, top);

  pipeline.parameters = std::move(context.scope.parameters);
  pipeline.problems = std::move(context.problems);
  std::ranges::stable_sort(pipeline.problems, {}, &Diagnostic::place);
  return pipeline;
}

std::vector<Setting> pipeline_settings() {
  return declarations_of([](Settings& top) {
    Pipeline unused;
    read_top_level(top, unused);
    declare_sections(top);
  });
}

std::vector<Setting> stage_settings(const StageType& type) { return declarations_of(type.make); }

std::vector<Setting> guard_settings() { return declarations_of(read_guards); }

}  // namespace headrace
