#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QRegularExpression>

#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"
#include "ui/forms/code_edit.h"
#include "ui/forms/form.h"

namespace headrace::ui {
namespace {

// An editor with a line of text below it.
QWidget* with_caption(QWidget* editor, QLabel* caption) {
  QWidget* holder = column_of({editor, caption});
  caption->hide();
  holder->setFocusProxy(editor);
  return holder;
}

void set_caption(QLabel& caption, const QString& text) {
  caption.setText(text.left(300));
  caption.setVisible(!text.isEmpty());
}

}  // namespace

void Form::commit(const Path& path, const QString& text, bool keep_empty) {
  // Colouring an editor anew also counts as a change, which must not drop a setting that is "".
  if (text == qt(text_at(tree(), path))) return;
  const Json value = text.isEmpty() && !keep_empty ? Json() : Json(text.toStdString());
  edit(
      tr("change %1").arg(qt(to_string(path))), [&](Json& tree) { set_at(tree, path, value); },
      author_);
}

QWidget* Form::make_value(const std::string& kind, const Json& setting, const Path& path,
                          bool keep_empty) {
  const QString fallback = text_of(value_at(setting, {"default"}));
  const QString value = qt(text_at(tree(), path));
  if (value_at(tree(), path).is_structured()) return make_misfit(path);
  if (kind == "script" && text_at(tree(), {path.at(0), path.at(1), "type"}) == "python")
    return make_script(path);
  if (kind == "script" || (kind == "text" && (holds_sql(setting) || value.contains('\n'))))
    return make_text(path, keep_empty);
  if (kind == "expression" || kind == "condition")
    return make_expression(kind, setting, path, keep_empty);
  if (kind == "choice") {
    QStringList choices;
    for (const Json& choice : setting.at("choices")) choices << text_of(choice);
    return make_choice(choices, fallback, path, keep_empty || path.back() == "type");
  }
  if (kind == "flag" && fallback.isEmpty())
    return make_choice({"true", "false"}, tr("not set"), path);
  // A flag that comes from a parameter is edited as text.
  if (kind != "flag" || !QStringList{"", "true", "false"}.contains(value))
    return make_line(kind, setting, path, keep_empty);
  auto* box = new QCheckBox;
  box->setChecked((value.isEmpty() ? fallback : value) == "true");
  connect(box, &QCheckBox::toggled, this, [this, path, fallback](bool on) {
    const QString word = on ? "true" : "false";
    commit(path, word == fallback ? "" : word, false);
  });
  return box;
}

QWidget* Form::make_choice(const QStringList& choices, const QString& fallback, const Path& path,
                           bool keep_default) {
  auto* box = new QComboBox;
  box->setFocusPolicy(Qt::StrongFocus);
  const QString value = qt(text_at(tree(), path));
  if (!choices.contains(fallback) && (value.isEmpty() || !fallback.isEmpty()))
    box->addItem(fallback.isEmpty() ? tr("not set") : fallback);
  for (const QString& choice : choices) box->addItem(choice, choice);
  if (!value.isEmpty() && !choices.contains(value)) box->addItem(value, value);
  box->setCurrentIndex(std::max(box->findData(value.isEmpty() ? fallback : value), 0));
  connect(box, &QComboBox::currentIndexChanged, this, [=, this] {
    const QString chosen = box->currentData().toString();
    // A setting that has no effect is a problem even with its default, so going back must clear it.
    const std::string word = chosen == fallback && !keep_default ? "" : chosen.toStdString();
    // A group without its type is nothing.
    const Path target = word.empty() && path.back() == "type" ? parent_of(path) : path;
    restructure(tr("change %1").arg(qt(path.back())),
                [&](Json& tree) { set_at(tree, target, word.empty() ? Json() : Json(word)); });
  });
  return box;
}

QWidget* Form::make_line(const std::string& kind, const Json& setting, const Path& path,
                         bool keep_empty) {
  auto* line = new QLineEdit(qt(text_at(tree(), path)));
  line->setCursorPosition(0);
  line->setPlaceholderText(text_of(value_at(setting, {"default"})));
  if (kind == "regex") line->setFont(code_font());
  if (kind == "secret" && !line->text().startsWith("${"))
    line->setEchoMode(QLineEdit::PasswordEchoOnEdit);
  if (kind == "field") offer_fields(*line);
  if (kind.starts_with("folder")) offer_folders(*line);
  connect(line, &QLineEdit::textChanged, this,
          [=, this](const QString& text) { commit(path, text, keep_empty); });
  return line;
}

void Form::offer_fields(QLineEdit& line) {
  auto* fields = new QStringListModel(&line);
  auto* completer = new QCompleter(fields, &line);
  completer->setFilterMode(Qt::MatchContains);
  completer->setCaseSensitivity(Qt::CaseInsensitive);
  line.setCompleter(completer);
  if (line.placeholderText().isEmpty()) line.setPlaceholderText("/field");
  const auto refill = [this, fields] {
    const QStringList paths = workspace_.preview.fields_on(ports_);
    if (paths != fields->stringList()) fields->setStringList(paths);
  };
  refill();
  connect(&workspace_.preview, &LivePreview::updated, fields, refill);
  QAction* pick = line.addAction(icon("pick"), QLineEdit::TrailingPosition);
  pick->setToolTip(tr("Choose a field of the sample"));
  connect(pick, &QAction::triggered, completer, [&line, completer] {
    line.setFocus();
    completer->setCompletionPrefix("");
    completer->complete();
  });
}

void Form::offer_folders(QLineEdit& line) {
  const QDir base(workspace_.connection->folder());
  if (workspace_.connection->folder().isEmpty()) return;  // A remote daemon's folders are not ours.
  QAction* pick = line.addAction(icon("directory"), QLineEdit::TrailingPosition);
  pick->setToolTip(tr("Choose a folder"));
  connect(pick, &QAction::triggered, &line, [&line, base] {
    auto* dialog =
        new QFileDialog(&line, tr("Choose a folder"), base.absoluteFilePath(line.text()));
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QFileDialog::fileSelected, &line, [&line, base](const QString& folder) {
      const QString relative = base.relativeFilePath(folder);
      line.setText(relative.startsWith("..") ? folder : relative);
    });
    dialog->open();
  });
}

QStringList Form::completions(bool visits_fields) const {
  static const QRegularExpression simple(R"(^(/[A-Za-z_]\w*)+$)");
  QStringList words;
  for (QString path : workspace_.preview.fields_on(ports_)) {
    words << (simple.match(path).hasMatch()
                  ? "record" + path.replace('/', '.')
                  : "record:value('" + path.replace('\\', "\\\\").replace('\'', "\\'") + "')");
  }
  for (const auto& parameter : value_at(tree(), {"parameters"}).items())
    words << qt(parameter.key());
  for (const Json& function : workspace_.document.catalogue().at("functions")) {
    const QString signature = text_of(function.at("signature"));
    if (visits_fields || !signature.startsWith("f:")) words << signature;
  }
  return words;
}

QWidget* Form::make_expression(const std::string& kind, const Json& setting, const Path& path,
                               bool keep_empty) {
  auto* code = new CodeEdit(CodeEdit::Language::Expression, qt(text_at(tree(), path)));
  code->setPlaceholderText(kind == "condition" ? "${record.field == 'x'}"
                                               : tr("text, or ${expression}"));
  code->completions = [this, visits = setting.value("visits_fields", true)] {
    return completions(visits);
  };
  connect(code, &CodeEdit::textChanged, this,
          [=, this] { commit(path, code->text(), keep_empty); });

  QLabel* caption = paragraph("");
  const auto evaluate = [this, code, caption] {
    // One that looks at each field has no single result for a record.
    static const QRegularExpression of_a_field(R"(\bf:\w+\()");
    if (!code->text().contains("${") || code->text().contains(of_a_field))
      return set_caption(*caption, "");
    workspace_.preview.evaluate(
        ports_, code->text().toStdString(), caption, [caption](const Reply& reply) {
          set_caption(*caption, reply.ok() ? tr("Record %1: %2")
                                                 .arg(reply.body.value("row", 0) + 1)
                                                 .arg(qt(dump_exact(reply.body.at("value"))))
                                : reply.status == daemon::ApiError::Invalid ? qt(reply.error())
                                                                            : "");
        });
  };
  connect(&workspace_.preview, &LivePreview::updated, caption, evaluate);
  connect(&workspace_.preview, &LivePreview::selection_changed, caption, evaluate);
  QWidget* holder = with_caption(code, caption);
  evaluate();
  return holder;
}

QWidget* Form::make_text(const Path& path, bool keep_empty) {
  auto* code = new CodeEdit(CodeEdit::Language::Plain, qt(text_at(tree(), path)));
  connect(code, &CodeEdit::textChanged, this,
          [=, this] { commit(path, code->text(), keep_empty); });
  return code;
}

QWidget* Form::make_script(const Path& path) {
  auto* code = new CodeEdit(CodeEdit::Language::Python, qt(text_at(tree(), path)));
  connect(code, &CodeEdit::textChanged, this, [=, this] { commit(path, code->text(), false); });

  // An exception names its script and line, whether it cost one record or the whole preview.
  QLabel* caption = paragraph("", "problem");
  const auto show = [code, caption, key = qt(path.back())](const std::string& messages) {
    const auto match = QRegularExpression(QRegularExpression::escape(key) + R"( line (\d+).*)")
                           .match(qt(messages));
    code->mark_line(match.captured(1).toInt());
    set_caption(*caption, match.captured());
  };
  const auto look = [this, caption, show, stage = path.at(1)] {
    show(text_at(workspace_.preview.result(), {"failure"}));
    workspace_.preview.page(stage, 0, 20, true, caption, [show](const Reply& reply) {
      std::string messages;
      for (const Json& row : value_at(reply.body, {"rows"}))
        messages += text_at(row, {"errors", "0", "message"}) + '\n';
      if (reply.ok()) show(messages);
    });
  };
  connect(&workspace_.preview, &LivePreview::updated, caption, look);
  QWidget* holder = with_caption(code, caption);
  look();
  return holder;
}

}  // namespace headrace::ui
