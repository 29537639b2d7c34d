#pragma once

#include "ui/backend/workspace.h"
#include "ui/forms/code_edit.h"

namespace headrace::ui {

// The document's text, to edit as it is.
class YamlPanel : public CodeEdit {
 public:
  explicit YamlPanel(Workspace& workspace);

  void go_to_line(int line);  // From 1.

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void catch_up();

  PipelineDocument& pipeline_;
};

}  // namespace headrace::ui
