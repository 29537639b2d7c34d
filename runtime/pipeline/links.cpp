#include "runtime/pipeline/links.h"

#include <fmt/format.h>

#include <algorithm>

#include "record/text.h"

namespace headrace {
namespace {

std::string_view stage_part(std::string_view link) { return link.substr(0, link.find('.')); }

std::span<const Node> inputs_of(const DraftStage& draft) {
  const Node* inputs = draft.node->find("inputs");
  if (inputs == nullptr || inputs->kind == Node::Null) return {};
  return inputs->kind == Node::List ? std::span(inputs->items) : std::span(inputs, 1);
}

class Linker {
 public:
  Linker(std::vector<DraftStage> drafts, LoadContext& context, Pipeline& pipeline)
      : drafts_(std::move(drafts)), context_(context), pipeline_(pipeline) {
    for (DraftStage& draft : drafts_) by_name_.emplace(draft.node->key, &draft);
  }

  void link(const Node& section) {
    place_origin(section);
    for (DraftStage& draft : drafts_) place(draft);
    for (const Port& port : pipeline_.ports) {
      if (!mentioned_.contains(port.name) && !port.carries_events) report_open(port);
    }
  }

 private:
  enum class Progress : std::uint8_t { Waiting, Placing, Placed, LeftOut };

  void report(const DraftStage& draft, std::size_t offset, std::string message, std::string hint) {
    context_.problems.push_back({context_.document->place_of(offset), std::move(message),
                                 std::move(hint), fmt::format("stages/{}", draft.node->key)});
  }

  void place_origin(const Node& section) {
    bool all_known = true;
    for (DraftStage& draft : drafts_) {
      all_known &= draft.stage.type != nullptr;
      if (draft.stage.type == nullptr || draft.stage.type->role != Role::Origin) continue;
      if (pipeline_.stages.empty()) {
        add(draft);
      } else {
        progress_[&draft] = Progress::LeftOut;
        report(draft, draft.node->key_offset,
               fmt::format("'{}' is a second origin; a pipeline has one", draft.node->key),
               "Put it in a pipeline of its own.");
      }
    }
    if (pipeline_.stages.empty() && all_known) {
      context_.problems.push_back({context_.document->place_of(section.key_offset),
                                   "the pipeline has no origin",
                                   "Add a stage that reads, such as `type: directory`.", "stages"});
    }
  }

  void place(DraftStage& draft) {
    if (progress_[&draft] != Progress::Waiting) return;
    progress_[&draft] = Progress::Placing;
    for (const Node& input : inputs_of(draft)) {
      mentioned_.insert(input.text);
      if (const std::optional<std::size_t> port = resolve(draft, input)) {
        draft.stage.inputs.push_back(*port);
      }
    }
    if (draft.stage.type != nullptr) {
      add(draft);
    } else {
      progress_[&draft] = Progress::LeftOut;
    }
  }

  std::optional<std::size_t> resolve(DraftStage& draft, const Node& input) {
    const auto source = by_name_.find(stage_part(input.text));
    if (source == by_name_.end()) {
      std::vector<std::string> names;
      names.reserve(by_name_.size());
      for (const auto& entry : by_name_) names.emplace_back(entry.first);
      report(draft, input.offset, fmt::format("there is no stage '{}'", stage_part(input.text)),
             text::suggest(stage_part(input.text), names));
      return std::nullopt;
    }
    place(*source->second);
    if (progress_[source->second] == Progress::Placing) {
      report(draft, input.offset,
             fmt::format("the link from '{}' to '{}' closes a loop", input.text, draft.node->key),
             "Records flow one way, from the origin to the destinations.");
    }
    if (progress_[source->second] != Progress::Placed) return std::nullopt;
    try {
      const std::size_t port = find_port(pipeline_, input.text);
      if (!std::ranges::contains(draft.stage.inputs, port)) return port;
      report(draft, input.offset, fmt::format("'{}' is listed twice", input.text), "Remove one.");
    } catch (const SyntaxError& error) {
      report(draft, input.offset, error.what(), error.hint);
    }
    return std::nullopt;
  }

  void add(DraftStage& draft) {
    PipelineStage& stage = draft.stage;
    for (const std::size_t port : stage.inputs) ++pipeline_.ports[port].readers;
    stage.first_port = pipeline_.ports.size();
    if (stage.type->role != Role::Destination) {
      for (const std::string& output : stage.instance->traits.outputs) {
        pipeline_.ports.push_back(
            {output.empty() ? stage.name : stage.name + '.' + output, pipeline_.stages.size()});
      }
    }
    stage.port_count = pipeline_.ports.size() - stage.first_port;
    if (stage.instance->traits.has_events) {
      pipeline_.ports.push_back({stage.name + ".events", pipeline_.stages.size(), 0, true});
    }
    pipeline_.stages.push_back(std::move(stage));
    progress_[&draft] = Progress::Placed;
  }

  void report_open(const Port& port) {
    const DraftStage& draft = *by_name_.at(stage_part(port.name));
    report(draft, draft.node->key_offset,
           fmt::format("no stage takes the records of '{}'", port.name),
           fmt::format("Add {} to a stage's `inputs`; a `trash` stage drops them on purpose.",
                       port.name));
  }

  std::vector<DraftStage> drafts_;
  LoadContext& context_;
  Pipeline& pipeline_;
  std::map<std::string_view, DraftStage*> by_name_;
  std::map<const DraftStage*, Progress> progress_;
  std::set<std::string> mentioned_;
};

}  // namespace

std::size_t find_port(const Pipeline& pipeline, std::string_view name) {
  std::vector<std::string> all;
  std::vector<std::string> of_stage;
  for (const Port& port : pipeline.ports) {
    if (port.name == name) return all.size();
    all.push_back(port.name);
    if (stage_part(port.name) == stage_part(name)) of_stage.push_back(port.name);
  }
  if (!of_stage.empty()) {
    throw SyntaxError(fmt::format("'{}' is not an output", name), 0, name.size(),
                      fmt::format("Use {}.", fmt::join(of_stage, " or ")));
  }
  const bool exists =
      std::ranges::contains(pipeline.stages, stage_part(name), &PipelineStage::name);
  throw SyntaxError(exists ? fmt::format("'{}' is a destination, and has no output", name)
                           : fmt::format("there is no stage '{}'", stage_part(name)),
                    0, name.size(), exists ? "" : text::suggest(name, all));
}

std::optional<std::size_t> Pipeline::event_port(std::size_t stage) const {
  const std::size_t port = stages[stage].first_port + stages[stage].port_count;
  const bool exists =
      port < ports.size() && ports[port].stage == stage && ports[port].carries_events;
  const bool is_heard =
      exists && (ports[port].readers > 0 || std::ranges::contains(rules, port, &Rule::port));
  return is_heard ? std::optional(port) : std::nullopt;
}

void link_stages(std::vector<DraftStage> drafts, const Node& section, LoadContext& context,
                 Pipeline& pipeline) {
  Linker(std::move(drafts), context, pipeline).link(section);
}

}  // namespace headrace
