#pragma once

#include <QTabWidget>

#include "ui/forms/form.h"

namespace headrace::ui {

// The settings of the selected stage, the rules of the selected link, or the pipeline's own.
class PropertiesPanel : public QTabWidget {
  Q_OBJECT

 public:
  explicit PropertiesPanel(Workspace& workspace);

  void show_focus(const Focus& focus);
  // Puts the cursor in the editor nearest to a setting, or in the first.
  void focus_setting(std::string setting);

 Q_SIGNALS:
  void stage_renamed(const std::string& name);

 private:
  void rebuild();
  Form& add_form(const QString& title, const std::vector<std::string>& ports);
  void build_stage(const GraphStage& stage);
  void build_rules(const std::string& port);
  void build_rule(const std::string& name, const std::string& port);
  void build_pipeline();
  QWidget* name_editor(const Path& path, const std::function<void(const std::string&)>& rename);
  void mark_tabs();

  Workspace& workspace_;
  Focus focus_;
  std::vector<Form*> forms_;
  bool rebuild_due_ = false;
};

}  // namespace headrace::ui
