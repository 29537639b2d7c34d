#include "ui/backend/workspace.h"

namespace headrace::ui {

std::vector<std::string> rules_on(const PipelineDocument& document, const std::string& port) {
  std::vector<std::string> names;
  const Json& rules = value_at(document.tree(), {"rules"});
  if (!rules.is_object()) return names;
  const GraphStage* stage = document.graph().find(Link{port}.from());
  const bool leaves_origin = stage != nullptr && stage->role == "origin" && stage->name == port;
  for (const auto& [name, rule] : rules.items()) {
    const std::string link = text_at(rule, {"link"});
    if (link == port || link == Link{port}.from() || (link.empty() && leaves_origin))
      names.push_back(name);
  }
  return names;
}

std::vector<Json> problems_under(const LivePreview& preview, const Path& path) {
  const std::string prefix = to_string(path) + '/';
  std::vector<Json> found;
  for (const Json& problem : preview.problems()) {
    if ((text_at(problem, {"setting"}) + '/').starts_with(prefix)) found.push_back(problem);
  }
  return found;
}

}  // namespace headrace::ui
