#pragma once

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QWidget>
#include <functional>
#include <map>

#include "ui/backend/workspace.h"

namespace headrace::ui {

// Editors for settings, made from their declarations alone. An editor's object name is its
// setting's path, which is how a problem finds it.
class Form : public QWidget {
  Q_OBJECT

 public:
  // Field pickers and expressions see the records on `ports`. `author` signs the edits.
  Form(Workspace& workspace, std::vector<std::string> ports, const QObject* author);

  void add_settings(const Json& declarations, const Path& parent) {
    add_settings(declarations, parent, *rows_);
  }
  QFormLayout& rows() const { return *rows_; }
  // Shows each problem below the nearest editor to its setting.
  void show_problems();
  // Null if the setting is not here.
  QWidget* editor_for(const std::string& setting) const;
  // In the key of an item of a list or map, or else in its value.
  void start_typing_in(const std::string& item) const;

 Q_SIGNALS:
  // It has an editor only once the form is made anew.
  void item_added(const std::string& item);

 private:
  // In form.cpp: settings that hold other values.
  void add_settings(const Json& declarations, const Path& parent, QFormLayout& rows);
  QWidget* make_editor(const Json& setting, const Path& path);
  QWidget* make_group(const Json& settings, const Path& path);
  QWidget* make_optional_group(const Json& setting, const Path& path);
  QWidget* make_list(const Path& path, const Json& blank,
                     const std::function<QWidget*(const Path&)>& make_item);
  QWidget* make_pairs(const Json& setting, const Path& path);
  QWidget* make_field_groups(const Json& setting, const Path& path);
  QWidget* make_column_lists(const Json& setting, const Path& path);
  QWidget* make_misfit(const Path& path);
  QWidget* make_key(const Json& setting, const Path& path);
  QWidget* make_destination(const Path& path);
  QWidget* with_note(QWidget* editor, const Path& path);
  void edit(const QString& title, const std::function<void(Json&)>& change, const QObject* author);
  void restructure(const QString& title, const std::function<void(Json&)>& change);

  // In value_editors.cpp: single values. `keep_empty` is for items of lists and maps.
  QWidget* make_value(const std::string& kind, const Json& setting, const Path& path,
                      bool keep_empty);
  QWidget* make_choice(const QStringList& choices, const QString& fallback, const Path& path,
                       bool keep_default = true);
  QWidget* make_line(const std::string& kind, const Json& setting, const Path& path,
                     bool keep_empty);
  QWidget* make_expression(const std::string& kind, const Json& setting, const Path& path,
                           bool keep_empty);
  QWidget* make_text(const Path& path, bool keep_empty);
  QWidget* make_script(const Path& path);
  void offer_fields(QLineEdit& line);
  void offer_folders(QLineEdit& line);
  QStringList completions(bool visits_fields) const;
  void commit(const Path& path, const QString& text, bool keep_empty);

  static bool holds_sql(const Json& setting) {
    return setting.at("key") == "query" || setting.at("key") == "sql";
  }
  const Json& tree() const { return workspace_.document.tree(); }

  Workspace& workspace_;
  std::vector<std::string> ports_;
  const QObject* author_;
  QFormLayout* rows_;
  std::map<std::string, QLabel*> notes_;  // By setting.
  std::map<Path, Json> default_types_;    // Of the groups that have one.
};

}  // namespace headrace::ui
