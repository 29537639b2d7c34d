#pragma once

#include <QTabWidget>

#include "ui/forms/form.h"
#include "ui/forms/name_edit.h"

namespace headrace::ui {

// The settings of the selected stage, the rules of the selected link, or the pipeline's own.
class PropertiesPanel : public QTabWidget {
  Q_OBJECT

 public:
  explicit PropertiesPanel(Workspace& workspace);

  void show_focus(const Focus& focus);
  // Puts the cursor in the editor nearest to a setting, or in the first.
  void focus_setting(std::string setting);
  // Takes a name that is still being typed.
  void finish_editing();

 Q_SIGNALS:
  void stage_renamed(const std::string& name);

 private:
  // One whose entries have names and the same settings: `rules` or `queries`.
  struct Section {
    std::string key;
    std::string noun;
    QString about;
    Json declarations;
    std::function<Json(const Json& tree)> blank;  // A new entry.
    std::vector<std::string> ports;
  };

  void rebuild();
  Form& add_form(const QString& title, const std::vector<std::string>& ports);
  void build_stage(const GraphStage& stage);
  void build_rules(const std::string& port);
  void build_pipeline();
  void build_queries();
  void build_section(const Section& section, const std::vector<std::string>& names);
  void build_entry(const Section& section, const std::string& name);
  QWidget* edit_button(const QString& text, const QString& verb, const Section& section,
                       const std::function<void(Json&)>& change);
  void add_name(Form& form, const Path& path, const NameEdit::Rename& rename);
  void rename(const std::string& stage, const std::string& name);
  void mark_tabs();

  Workspace& workspace_;
  Focus focus_;
  std::vector<Form*> forms_;
  std::string added_;  // The item that gets the cursor after the next rebuild.
  bool rebuild_due_ = false;
  bool renaming_ = false;
};

}  // namespace headrace::ui
