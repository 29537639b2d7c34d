#include "ui/panels/problems_panel.h"

#include <QListWidget>

#include "ui/base/qt_text.h"

namespace headrace::ui {

QWidget* make_problems_panel(const LivePreview& preview,
                             const std::function<void(const Json&)>& go_to) {
  auto* list = new QListWidget;
  list->setObjectName("problems");
  list->setFrameShape(QFrame::NoFrame);
  list->setWordWrap(true);
  list->setSpacing(3);
  QObject::connect(&preview, &LivePreview::updated, list, [&preview, list] {
    list->clear();
    for (const Json& problem : preview.problems()) {
      QString owner = text_of(problem.at("setting")).section('/', 1, 1);
      if (owner.isEmpty()) owner = QObject::tr("line %1").arg(problem.value("line", 1));
      list->addItem(QString("%1: %2\n%3")
                        .arg(owner, text_of(problem.at("message")), text_of(problem.at("hint")))
                        .trimmed());
    }
  });
  for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
    QObject::connect(list, signal, list, [&preview, list, go_to](QListWidgetItem* item) {
      go_to(preview.problems().at(list->row(item)));
    });
  }
  return list;
}

}  // namespace headrace::ui
