#include "ui/panels/properties_panel.h"

#include <QApplication>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>

#include "ui/base/qt_text.h"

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

QLabel* paragraph(const QString& text) {
  QLabel* label = plain_label(QString(text).remove('`'), "muted");
  label->setWordWrap(true);
  return label;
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
      const QString reason = text_of(entry.at("reason")).remove('`');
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
  const QWidget* focused = QApplication::focusWidget();
  const QString focused_name =
      focused != nullptr && isAncestorOf(focused) ? focused->objectName() : "";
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
  if (auto* again = focused_name.isEmpty() ? nullptr : findChild<QWidget*>(focused_name))
    again->setFocus();
  auto* area = static_cast<QScrollArea*>(currentWidget());
  QTimer::singleShot(0, area, [area, scrolled] {
    area->verticalScrollBar()->setValue(std::max(scrolled, area->verticalScrollBar()->value()));
  });
}

Form& PropertiesPanel::add_form(const QString& title, const std::vector<std::string>& ports) {
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setWidgetResizable(true);
  area->setWidget(forms_.emplace_back(new Form(workspace_, ports, this)));
  area->setProperty("title", QString(title).replace('&', "&&"));
  addTab(area, title);
  return *forms_.back();
}

QWidget* PropertiesPanel::name_editor(const Path& path,
                                      const std::function<void(const std::string&)>& rename) {
  auto* line = new QLineEdit(qt(path.back()));
  line->setObjectName("name");
  connect(line, &QLineEdit::editingFinished, this, [=, this] {
    const std::string name = line->text().trimmed().toStdString();
    if (name == path.back()) return;
    if (name.empty() || name.find_first_of("./$") != std::string::npos ||
        value_at(workspace_.document.tree(), {path[0]}).contains(name)) {
      line->setText(qt(path.back()));
      return Q_EMIT workspace_.document.notice(
          tr("A name must be unused, and has no '.', '/' or '$'."), true);
    }
    rename(name);
  });
  return line;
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
                               : text_of(type.at("summary"))));
  if (stage.role == "destination")
    main.rows().addRow(guarantee_label(workspace_.preview, stage.name));
  main.rows().addRow(tr("Name"),
                     name_editor(path, [this, old = stage.name](const std::string& name) {
                       workspace_.document.edit(tr("rename %1").arg(qt(old)),
                                                [&](Json& tree) { rename_stage(tree, old, name); });
                       if (focus_.stage.empty()) Q_EMIT stage_renamed(name);
                     }));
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
  for (const std::string& name : rules_on(workspace_.document, port)) build_rule(name, port);
  Form& form = add_form(count() == 0 ? tr("Rules") : "+", {port});
  form.rows().addRow(paragraph(tr("A rule watches the records on %1, and raises an alert: when "
                                  "some match a condition, when their "
                                  "fields change, or when they stop coming.")
                                   .arg(qt(port))));
  auto* add = new QPushButton(tr("Add a rule"));
  add->setObjectName("add rule");
  add->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  connect(add, &QPushButton::clicked, this, [this, port] {
    workspace_.document.edit(tr("add a rule"), [&](Json& tree) {
      set_at(tree, {"rules", unused_key(value_at(tree, {"rules"}), "rule")}, {{"link", port}});
    });
  });
  form.rows().addRow(add);
}

void PropertiesPanel::build_rule(const std::string& name, const std::string& port) {
  const Path path{"rules", name};
  Form& form = add_form(qt(name), {port});
  form.rows().addRow(tr("Name"), name_editor(path, [this, name](const std::string& other) {
                       workspace_.document.edit(tr("rename %1").arg(qt(name)), [&](Json& tree) {
                         rename_key(tree["rules"], name, other);
                       });
                     }));
  form.add_settings(with_keys(workspace_.document.catalogue().at("rule"), {"link"}, false), path);
  auto* remove = new QPushButton(tr("Remove this rule"));
  remove->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  connect(remove, &QPushButton::clicked, this,
          [this, path] { workspace_.document.set(path, nullptr); });
  form.rows().addRow(remove);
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
