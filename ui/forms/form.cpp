#include "ui/forms/form.h"

#include <QFrame>
#include <QRegularExpression>

#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"
#include "ui/forms/code_edit.h"
#include "ui/forms/name_edit.h"
#include "ui/model/yaml_text.h"

namespace headrace::ui {
namespace {

class Rows final : public QFormLayout {
 public:
  using QFormLayout::QFormLayout;

  // With wrapped text, Qt 6.4 can reuse the heights of rows from another width, so that they
  // overlap. Asking about a width that it has not cached makes it measure them again.
  void setGeometry(const QRect& area) override {
    heightForWidth(area.width() + 1);
    QFormLayout::setGeometry(area);
  }
};

QFormLayout* make_rows(QWidget* owner, int margin) {
  auto* rows = new Rows(owner);
  rows->setContentsMargins(margin, margin, margin, margin);
  rows->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  rows->setVerticalSpacing(5);
  return rows;
}

// A frame, and the rows in it.
std::pair<QFrame*, QFormLayout*> make_frame() {
  auto* frame = new QFrame;
  frame->setFrameShape(QFrame::StyledPanel);
  return {frame, make_rows(frame, 7)};
}

// The value of a choice, which may be its default.
std::string chosen(const Json& declarations, const Json& values, const std::string& key) {
  std::string given = text_at(values, {key});
  for (const Json& setting : declarations) {
    if (given.empty() && setting.at("key") == key) return setting.value("default", "");
  }
  return given;
}

bool applies(const Json& setting, const Json& declarations, const Json& values) {
  if (!setting.contains("when")) return true;
  return text_of(setting["when"].at("value"))
      .split(" or ")
      .contains(qt(chosen(declarations, values, setting["when"].at("key"))));
}

// A key may be declared once for each value of a choice. One that is given stays in sight even
// where it has no effect, so that it can be cleared.
const Json* declaration_shown(const std::string& key, const Json& declarations,
                              const Json& values) {
  const Json* idle = nullptr;
  for (const Json& setting : declarations) {
    if (setting.at("key") != key) continue;
    if (applies(setting, declarations, values)) return &setting;
    if (idle == nullptr && values.contains(key)) idle = &setting;
  }
  return idle;
}

bool holds_pairs(const std::string& kind) {
  return kind == "parameters" || kind.starts_with("named_") || kind == "field_expressions";
}

// Whether the kind's editor can show the value. After a change of format, `columns` may be a list
// where a map is due.
bool fits(const std::string& kind, const Json& value) {
  if (value.empty()) return true;
  if (holds_pairs(kind) || kind == "field_groups") return value.is_object();
  if (kind == "group" || kind == "destination") return !value.is_array();
  return kind == "groups" || (kind.ends_with('s') ? !value.is_object() : value.is_string());
}

QToolButton* add_button(const Path& path) {
  QToolButton* add = small_button("add", Form::tr("Add"), qt(to_string(path / "+")));
  add->setText(add->toolTip());
  add->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  return add;
}

}  // namespace

Form::Form(Workspace& workspace, std::vector<std::string> ports, const QObject* author)
    : workspace_(workspace), ports_(std::move(ports)), author_(author), rows_(make_rows(this, 10)) {
  connect(&workspace.preview, &LivePreview::updated, this, &Form::show_problems);
}

void Form::edit(const QString& title, const std::function<void(Json&)>& change,
                const QObject* author) {
  const auto completely = [&](Json& tree) {
    change(tree);
    // A group has its default type only as long as nothing in it is given.
    for (const auto& [path, type] : default_types_) {
      if (const Json& group = value_at(tree, path); group.is_object() && !group.contains("type"))
        set_at(tree, path / "type", type);
    }
  };
  workspace_.document.edit(title, completely, author);
}

// Unsigned, so that the form is made again.
void Form::restructure(const QString& title, const std::function<void(Json&)>& change) {
  edit(title, change, nullptr);
}

void Form::add_settings(const Json& declarations, const Path& parent, QFormLayout& rows) {
  const Json values = value_at(tree(), parent);
  for (const Json& setting : declarations) {
    const std::string key = setting.at("key");
    if (setting.value("elsewhere", false) ||
        declaration_shown(key, declarations, values) != &setting)
      continue;
    QWidget* editor = make_editor(setting, parent / key);
    if (editor == nullptr) continue;
    QLabel* label = plain_label(title_of(key) + (setting.at("required") ? " *" : ""));
    for (QWidget* widget : {editor, static_cast<QWidget*>(label)})
      widget->setToolTip(plain_tip(help_text(setting.at("help"))));
    editor->setAccessibleName(title_of(key));
    const std::string kind = setting.at("kind");
    const bool is_wide = kind == "script" || kind.ends_with("groups") || kind == "group" ||
                         kind.ends_with("_expressions") || kind.starts_with("named_") ||
                         kind == "destination" || holds_sql(setting);
    if (is_wide) {
      rows.addRow(label);
      rows.addRow(with_note(editor, parent / key));
    } else {
      rows.addRow(label, with_note(editor, parent / key));
    }
  }
}

QWidget* Form::make_editor(const Json& setting, const Path& path) {
  const std::string kind = setting.at("kind");
  if (kind == "stages" || kind == "rules" || kind == "queries" || kind == "layout")
    return nullptr;  // Each of these has a view of its own.
  if (!fits(kind, value_at(tree(), path))) return make_misfit(path);
  if (kind == "group") {
    if (!setting.at("required") && !setting.contains("default"))
      return make_optional_group(setting, path);
    Json inner = setting.at("settings");
    if (setting.contains("default"))
      default_types_[path] = inner[0]["default"] = setting["default"];
    return make_group(inner, path);
  }
  if (kind == "destination") return make_destination(path);
  if (kind == "groups") {
    return make_list(path, Json::object(),
                     [&](const Path& item) { return make_group(setting.at("settings"), item); });
  }
  if (kind == "field_groups") return make_field_groups(setting, path);
  if (kind == "column_lists") return make_column_lists(setting, path);
  if (holds_pairs(kind)) return make_pairs(setting, path);
  if (!kind.ends_with('s')) return make_value(kind, setting, path, false);
  return make_list(path, "", [&](const Path& item) {
    return with_note(make_value(kind.substr(0, kind.size() - 1), setting, item, true), item);
  });
}

QWidget* Form::make_group(const Json& settings, const Path& path) {
  const auto [frame, rows] = make_frame();
  add_settings(settings, path, *rows);
  return frame;
}

// Such as `window`. Even an empty one has an effect, so it is added and removed whole.
QWidget* Form::make_optional_group(const Json& setting, const Path& path) {
  const bool is_given = !value_at(tree(), path).is_null();
  QToolButton* toggle = is_given
                            ? small_button("remove", tr("Remove"), qt(to_string(path) + "=clear"))
                            : add_button(path);
  connect(toggle, &QToolButton::clicked, this, [this, path, is_given] {
    restructure((is_given ? tr("remove %1") : tr("add %1")).arg(qt(path.back())),
                [&](Json& tree) { set_at(tree, path, is_given ? Json() : Json::object()); });
  });
  if (is_given) return row_of({make_group(setting.at("settings"), path), toggle});
  return column_of({paragraph(help_text(setting.at("help"))), toggle});
}

QWidget* Form::make_list(const Path& path, const Json& blank,
                         const std::function<QWidget*(const Path&)>& make_item) {
  QWidget* list = column_of({});
  const Json items = value_at(tree(), path);
  const bool is_map = blank.is_object() && !blank.empty();
  const Json shown = !is_map ? as_list(items) : items.is_object() ? items : Json::object();
  for (const auto& entry : shown.items()) {
    const Path item = path / entry.key();
    QToolButton* remove = small_button("remove", tr("Remove"));
    connect(remove, &QToolButton::clicked, this, [this, item, path] {
      restructure(tr("remove an item"), [&](Json& tree) {
        set_at(tree, item, nullptr);
        if (value_at(tree, path).empty()) set_at(tree, path, nullptr);
        if (path.size() == 3 && path[0] == "stages" && path[2] == "routes")
          rename_port(tree, path[1] + '.' + item.back(), "");
      });
    });
    list->layout()->addWidget(row_of({make_item(item), remove}));
  }
  QToolButton* add = add_button(path);
  connect(add, &QToolButton::clicked, this, [this, path, blank, is_map] {
    const Json now = value_at(tree(), path);
    const Path item = path / (is_map ? unused_key(now, blank.begin().key())
                                     : std::to_string(as_list(now).size()));
    restructure(tr("add an item"), [&](Json& tree) {
      if (is_map) return set_at(tree, item, blank.front());
      Json longer = as_list(now);
      longer.push_back(blank);
      set_at(tree, path, longer);
    });
    Q_EMIT item_added(to_string(item));
  });
  list->layout()->addWidget(add);
  list->layout()->setAlignment(add, Qt::AlignLeft);
  return list;
}

QWidget* Form::make_pairs(const Json& setting, const Path& path) {
  const std::string kind = setting.at("kind");
  const bool is_routes = kind == "named_conditions";
  const char* first_key = is_routes ? "route" : kind == "field_expressions" ? "/field" : "name";
  return make_list(path, {{first_key, ""}}, [&](const Path& item) {
    static const QRegularExpression secret("passw|secret|key\\.pem",
                                           QRegularExpression::CaseInsensitiveOption);
    const bool is_text = kind == "parameters" || kind == "named_texts";
    QWidget* value = make_value(is_routes                          ? "condition"
                                : !is_text                         ? "expression"
                                : qt(item.back()).contains(secret) ? "secret"
                                                                   : "text",
                                setting, item, true);
    return row_of({make_key(setting, item), with_note(value, item)});
  });
}

QWidget* Form::make_field_groups(const Json& setting, const Path& path) {
  const Json& settings = setting.at("settings");
  const Json& main = settings.at(0);
  const std::string main_key = main.at("key");
  const bool has_more = settings.size() > 1;
  const Json first = text_at(main, {"choices", "0"});
  const Json blank{{"/field", has_more ? Json{{main_key, first}} : first}};
  return make_list(path, blank, [&](const Path& item) {
    if (!value_at(tree(), item).is_string()) {
      return column_of({make_key(setting, item), with_note(make_group(settings, item), item)});
    }
    // The short form has room for the main setting alone.
    QWidget* value = with_note(make_value(main.at("kind"), main, item, true), item);
    if (!has_more) return row_of({make_key(setting, item), value});
    QToolButton* more = small_button("add", tr("More settings"), qt(to_string(item / "+")));
    connect(more, &QToolButton::clicked, this, [this, item, main_key] {
      restructure(tr("show more settings"),
                  [&](Json& tree) { set_at(tree, item, Json{{main_key, value_at(tree, item)}}); });
    });
    return row_of({make_key(setting, item), value, more});
  });
}

QWidget* Form::make_column_lists(const Json& setting, const Path& path) {
  const auto make_column = [&](const Path& at) {
    return with_note(make_value("text", setting, at, true), at);
  };
  return make_list(path, Json::array({""}), [&](const Path& item) -> QWidget* {
    // One may also be a line of names with commas between them.
    if (!value_at(tree(), item).is_array()) return make_column(item);
    const auto [frame, rows] = make_frame();
    rows->addRow(make_list(item, "", make_column));
    return frame;
  });
}

// An editor would show nothing of such a value, and the first edit would replace it.
QWidget* Form::make_misfit(const Path& path) {
  QLabel* label = paragraph(qt(in_one_line(value_at(tree(), path))).left(300), "");
  QToolButton* clear = small_button("remove", tr("Clear"), qt(to_string(path) + "=clear"));
  connect(clear, &QToolButton::clicked, this, [this, path] {
    restructure(tr("clear %1").arg(qt(path.back())),
                [&](Json& tree) { set_at(tree, path, nullptr); });
  });
  return row_of({label, clear});
}

QWidget* Form::make_key(const Json& setting, const Path& path) {
  PipelineDocument& document = workspace_.document;
  const bool is_route = setting.at("kind") == "named_conditions";
  auto* line =
      new NameEdit(document, path, "", [&document, path, is_route](const std::string& key) {
        document.edit(tr("rename %1").arg(qt(path.back())), [&](Json& tree) {
          rename_key(tree, path, key);
          if (is_route) rename_port(tree, path[1] + '.' + path.back(), path[1] + '.' + key);
        });
      });
  line->setObjectName(qt(to_string(path) + "=key"));
  line->setFixedWidth(160);
  if (text_of(setting.at("kind")).startsWith("field_")) offer_fields(*line);
  return line;
}

QWidget* Form::make_destination(const Path& path) {
  QStringList types;
  for (const Json& type : workspace_.document.catalogue().at("stages")) {
    if (type.at("role") == "destination" && is_offered(type)) types << text_of(type.at("type"));
  }
  const auto [frame, rows] = make_frame();
  QWidget* choice = make_choice(types << "discard", tr("kept in the state folder"), path / "type");
  choice->setObjectName(qt(to_string(path / "type")));
  rows->addRow(tr("Type"), choice);
  add_settings(value_at(stage_type(workspace_.document.catalogue(), text_at(tree(), path / "type")),
                        {"settings"}),
               path, *rows);
  return frame;
}

QWidget* Form::with_note(QWidget* editor, const Path& path) {
  (editor->focusProxy() != nullptr ? editor->focusProxy() : editor)
      ->setObjectName(qt(to_string(path)));
  QLabel* note = notes_[to_string(path)] = paragraph("", "problem");
  note->hide();
  return column_of({editor, note});
}

QWidget* Form::editor_for(const std::string& setting) const {
  return notes_.contains(setting) ? findChild<QWidget*>(qt(setting))
                                  : findChild<QWidget*>(qt(setting + "/0"));
}

void Form::start_typing_in(const std::string& item) const {
  auto* key = findChild<QLineEdit*>(qt(item + "=key"));
  if (key != nullptr) key->selectAll();
  if (QWidget* editor = key != nullptr ? key : editor_for(item)) editor->setFocus();
}

void Form::show_problems() {
  std::map<std::string, std::vector<Json>> by_setting;
  for (const Json& problem : workspace_.preview.problems()) {
    std::string setting = problem.at("setting");
    while (!notes_.contains(setting) && setting.contains('/')) setting.erase(setting.rfind('/'));
    by_setting[setting].push_back(problem);
  }
  for (const auto& [setting, note] : notes_) {
    const std::vector<Json>& problems = by_setting[setting];
    QStringList lines;
    for (const Json& problem : problems)
      lines << text_of(problem.at("message")) + ". " + text_of(problem.at("hint"));
    note->setText(lines.join('\n'));
    note->setVisible(!lines.isEmpty());
    if (auto* code = dynamic_cast<CodeEdit*>(editor_for(setting))) {
      const std::size_t offset = problems.empty() ? 0 : problems[0].value("offset", 0);
      const std::size_t length = problems.empty() ? 0 : problems[0].value("length", 0);
      code->mark_fault(offset + length > 0 ? std::optional(std::pair(offset, length))
                                           : std::nullopt);
    }
  }
}

}  // namespace headrace::ui
