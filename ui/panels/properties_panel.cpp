#include "ui/panels/properties_panel.h"

#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollArea>
#include <QScrollBar>

#include "ui/base/qt_text.h"
#include "ui/base/widgets.h"
#include "ui/forms/caret.h"

namespace headrace::ui {
namespace {

// All stay in the list, since one may depend on another; the rest are marked to be left out.
template <typename Wanted>
Json only(Json declarations, Wanted wanted) {
  for (Json& setting : declarations) setting["elsewhere"] = !wanted(setting);
  return declarations;
}

Json with_keys(const Json& declarations, const std::set<std::string>& keys, bool among) {
  return only(declarations,
              [&](const Json& setting) { return keys.contains(setting.at("key")) == among; });
}

// A new query most likely asks the database that the pipeline fills.
Json blank_query(const Json& tree) {
  for (const Json& stage : value_at(tree, {"stages"})) {
    if (text_at(stage, {"type"}) == "database_table" && stage.contains("url"))
      return {{"url", stage["url"]}};
  }
  return Json::object();
}

// What a crash does to a destination's records. It is known once the pipeline has no problems.
QLabel* guarantee_label(const LivePreview& preview, const std::string& stage) {
  QLabel* label = paragraph("");
  label->setObjectName("guarantee");
  const auto refresh = [label, &preview, stage] {
    // One that keeps no records has none.
    QString text = preview.result().contains("guarantees")
                       ? ""
                       : QObject::tr("Delivery: known once the pipeline has no problems.");
    for (const Json& entry : value_at(preview.result(), {"guarantees"})) {
      if (entry.at("stage") != stage) continue;
      const QString reason = help_text(entry.at("reason"));
      text = QObject::tr("Delivery: %1.")
                 .arg(text_of(entry.at("guarantee")) + (reason.isEmpty() ? "" : "; " + reason));
    }
    label->setText(text);
  };
  refresh();
  QObject::connect(&preview, &LivePreview::updated, label, refresh);
  return label;
}

}  // namespace

PropertiesPanel::PropertiesPanel(Workspace& workspace) : workspace_(workspace) {
  setDocumentMode(true);
  connect(&workspace.preview, &LivePreview::updated, this, &PropertiesPanel::mark_tabs);
  connect(&workspace.document, &PipelineDocument::changed, this, [this](const QObject* author) {
    if (author == this || std::exchange(rebuild_due_, true)) return;
    // Later, because the editor that made the change may still be handling its event.
    QTimer::singleShot(0, this, [this] {
      if (rebuild_due_) rebuild();
    });
  });
}

void PropertiesPanel::show_focus(const Focus& focus) {
  focus_ = focus;
  if (renaming_) return;
  setCurrentIndex(0);
  if (auto* area = qobject_cast<QScrollArea*>(currentWidget()))
    area->verticalScrollBar()->setValue(0);
  rebuild();
}

void PropertiesPanel::rebuild() {
  rebuild_due_ = false;
  if (!workspace_.document.is_loaded()) return;
  const int tab = currentIndex();
  const auto* old_area = qobject_cast<QScrollArea*>(currentWidget());
  const int scrolled = old_area != nullptr ? old_area->verticalScrollBar()->value() : 0;
  const Caret caret(old_area);
  forms_.clear();
  while (QWidget* page = widget(0)) {
    for (QWidget* editor : page->findChildren<QWidget*>()) editor->blockSignals(true);
    removeTab(0);
    page->setParent(nullptr);
    page->deleteLater();
  }

  if (const GraphStage* stage = workspace_.document.graph().find(focus_.stage)) {
    build_stage(*stage);
  } else if (!focus_.port.empty()) {
    build_rules(focus_.port);
  } else {
    build_pipeline();
  }
  for (Form* form : forms_) form->show_problems();
  mark_tabs();
  setCurrentIndex(std::clamp(tab, 0, count() - 1));
  auto* area = static_cast<QScrollArea*>(currentWidget());
  caret.restore(*area);
  if (!added_.empty()) forms_[currentIndex()]->start_typing_in(std::exchange(added_, {}));
  QTimer::singleShot(0, area, [area, scrolled] {
    area->verticalScrollBar()->setValue(std::max(scrolled, area->verticalScrollBar()->value()));
  });
}

Form& PropertiesPanel::add_form(const QString& title, const std::vector<std::string>& ports) {
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setWidgetResizable(true);
  area->setWidget(forms_.emplace_back(new Form(workspace_, ports, this)));
  connect(forms_.back(), &Form::item_added, this,
          [this](const std::string& item) { added_ = item; });
  area->setProperty("title", plain_caption(title));
  addTab(area, title);
  return *forms_.back();
}

void PropertiesPanel::add_name(Form& form, const Path& path, const NameEdit::Rename& rename) {
  auto* line = new NameEdit(workspace_.document, path, "./$", rename);
  line->setObjectName("name");
  form.rows().addRow(tr("Name"), line);
}

void PropertiesPanel::rename(const std::string& stage, const std::string& name) {
  // The canvas loses its selection with the old name, but the form is to stay as it is.
  const bool is_shown = focus_.stage == stage;
  const QScopedValueRollback quiet(renaming_, true);
  workspace_.document.edit(tr("rename %1").arg(qt(stage)),
                           [&](Json& tree) { rename_stage(tree, stage, name); });
  if (is_shown && focus_.stage.empty()) Q_EMIT stage_renamed(name);
}

void PropertiesPanel::finish_editing() {
  if (auto* name = dynamic_cast<NameEdit*>(focusWidget())) name->finish();
}

void PropertiesPanel::build_stage(const GraphStage& stage) {
  const PipelineDocument& document = workspace_.document;
  const Path path{"stages", stage.name};
  const Json& type = stage_type(document.catalogue(), stage.type);
  const Json& settings = value_at(type, {"settings"});
  const std::vector<std::string> ports = document.graph().ports_into(stage.name);

  Form& main = add_form(tr("Settings"), ports);
  main.rows().addRow(
      paragraph(type.is_null() ? tr("This daemon has no stage of type '%1'.").arg(qt(stage.type))
                               : help_text(type.at("summary"))));
  if (stage.role == "destination")
    main.rows().addRow(guarantee_label(workspace_.preview, stage.name));
  add_name(main, path, [this, old = stage.name](const std::string& name) { rename(old, name); });
  main.add_settings(only(settings,
                         [](const Json& setting) {
                           return !setting.at("advanced") && setting.at("kind") != "group";
                         }),
                    path);
  for (const Json& setting : settings) {
    if (setting.at("kind") == "group")
      add_form(title_of(setting.at("key")), ports).add_settings(Json::array({setting}), path);
  }
  if (stage.role != "origin")
    add_form(tr("Checks"), ports)
        .add_settings(with_keys(document.catalogue().at("guards"), {"inputs"}, false), path);
  const auto is_advanced = [](const Json& setting) { return setting.at("advanced").get<bool>(); };
  if (std::ranges::any_of(settings, is_advanced))
    add_form(tr("Advanced"), ports).add_settings(only(settings, is_advanced), path);
}

void PropertiesPanel::build_rules(const std::string& port) {
  build_section(
      {.key = "rules",
       .noun = "rule",
       .about = tr("A rule watches the records on %1, and raises an alert: when some match a "
                   "condition, when their fields change, or when they stop coming.")
                    .arg(qt(port)),
       .declarations = with_keys(workspace_.document.catalogue().at("rule"), {"link"}, false),
       .blank = [port](const Json& /*tree*/) { return Json{{"link", port}}; },
       .ports = {port}},
      rules_on(workspace_.document, port));
}

void PropertiesPanel::build_queries() {
  std::vector<std::string> names;
  if (const Json& queries = value_at(workspace_.document.tree(), {"queries"});
      queries.is_object()) {
    for (const auto& query : queries.items()) names.push_back(query.key());
  }
  build_section({.key = "queries",
                 .noun = "query",
                 .about = tr("A query is read-only SQL that the daemon answers over HTTP: as JSON, "
                             "as CSV, and through a web form."),
                 .declarations = workspace_.document.catalogue().at("query"),
                 .blank = blank_query},
                names);
}

// A tab for each of `names`, and a last one that adds another.
void PropertiesPanel::build_section(const Section& section, const std::vector<std::string>& names) {
  for (const std::string& name : names) build_entry(section, name);
  Form& form = add_form(names.empty() ? title_of(section.key) : "+", section.ports);
  form.rows().addRow(paragraph(section.about));
  form.rows().addRow(edit_button(tr("Add a %1"), "add", section, [section](Json& tree) {
    set_at(tree, {section.key, unused_key(value_at(tree, {section.key}), section.noun)},
           section.blank(tree));
  }));
}

void PropertiesPanel::build_entry(const Section& section, const std::string& name) {
  const Path path{section.key, name};
  Form& form = add_form(qt(name), section.ports);
  add_name(form, path, [&document = workspace_.document, path](const std::string& other) {
    document.edit(tr("rename %1").arg(qt(path[1])),
                  [&](Json& tree) { rename_key(tree, path, other); });
  });
  form.add_settings(section.declarations, path);
  form.rows().addRow(edit_button(tr("Remove this %1"), "remove", section, [path](Json& tree) {
    set_at(tree, path, nullptr);
    if (value_at(tree, {path[0]}).empty()) tree.erase(path[0]);
  }));
}

QWidget* PropertiesPanel::edit_button(const QString& text, const QString& verb,
                                      const Section& section,
                                      const std::function<void(Json&)>& change) {
  auto* button = new QPushButton(text.arg(qt(section.noun)));
  button->setObjectName(verb + ' ' + qt(section.noun));
  button->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  connect(button, &QPushButton::clicked, this,
          [=, this] { workspace_.document.edit(button->objectName(), change); });
  return button;
}

void PropertiesPanel::build_pipeline() {
  const Json& settings = workspace_.document.catalogue().at("pipeline");
  std::set<std::string> shown{"version"};
  for (const auto& [title, keys] : std::initializer_list<std::pair<QString, std::set<std::string>>>{
           {tr("Pipeline"), {"title", "description", "parameters"}},
           {tr("Error handling"), {"errors", "max_errors", "keep_originals"}}}) {
    add_form(title, {}).add_settings(with_keys(settings, keys, true), {});
    shown.insert(keys.begin(), keys.end());
  }
  add_form(tr("Running"), {}).add_settings(with_keys(settings, shown, false), {});
  build_queries();
}

void PropertiesPanel::mark_tabs() {
  for (int tab = 0; tab < count(); ++tab) {
    const auto has_editor = [&](const Json& problem) {
      return forms_[tab]->editor_for(problem.at("setting")) != nullptr;
    };
    setTabText(tab,
               widget(tab)->property("title").toString() +
                   (std::ranges::any_of(workspace_.preview.problems(), has_editor) ? " (!)" : ""));
  }
}

void PropertiesPanel::focus_setting(std::string setting) {
  for (; !setting.empty(); setting.erase(!setting.contains('/') ? 0 : setting.rfind('/'))) {
    for (int tab = 0; tab < count(); ++tab) {
      QWidget* editor = forms_[tab]->editor_for(setting);
      if (editor == nullptr) continue;
      setCurrentIndex(tab);
      editor->setFocus();
      if (editor->focusPolicy() == Qt::NoFocus) focusNextChild();
      return static_cast<QScrollArea*>(widget(tab))->ensureWidgetVisible(editor);
    }
  }
  if (auto* first = currentWidget() != nullptr ? currentWidget()->findChild<QLineEdit*>() : nullptr)
    first->setFocus();
}

}  // namespace headrace::ui
