#pragma once

#include <memory>

#include "ui/backend/live_preview.h"
#include "ui/backend/live_run.h"

namespace headrace::ui {

// All that the views of one open pipeline share.
struct Workspace {
  Workspace(std::shared_ptr<Connection> to, std::string name)
      : connection(std::move(to)),
        document(*connection, std::move(name)),
        preview(document),
        run(document) {}

  std::shared_ptr<Connection> connection;
  PipelineDocument document;
  LivePreview preview;
  LiveRun run;
};

// What the panels show: a stage, the rules on a link, or with neither the pipeline.
struct Focus {
  std::string stage;
  std::string port;

  bool operator==(const Focus&) const = default;
};

// The names of the rules that watch a link.
std::vector<std::string> rules_on(const PipelineDocument& document, const std::string& port);
// The problems at or below a setting.
std::vector<Json> problems_under(const LivePreview& preview, const Path& path);

}  // namespace headrace::ui
