#include "ui/panels/stage_library.h"

#include <QCoreApplication>
#include <QKeyEvent>
#include <QMimeData>
#include <QVBoxLayout>

#include "ui/base/qt_text.h"
#include "ui/base/theme.h"
#include "ui/graph/graph_view.h"

namespace headrace::ui {
namespace {

class TypeList final : public QListWidget {
 public:
  explicit TypeList(QLineEdit& search) : search_(search) {}

 protected:
  void startDrag(Qt::DropActions actions) override {
    QListWidget::startDrag(actions);
    // So that the whole library is there for the next stage.
    QTimer::singleShot(0, &search_, &QLineEdit::clear);
  }
  QStringList mimeTypes() const override { return {kStageMimeType}; }
  QMimeData* mimeData(const QList<QListWidgetItem*>& items) const override {
    auto* data = new QMimeData;
    data->setData(kStageMimeType, items.at(0)->text().toUtf8());
    return data;
  }

 private:
  QLineEdit& search_;
};

}  // namespace

StageLibrary::StageLibrary(PipelineDocument& document)
    : document_(document), search_(new QLineEdit), list_(new TypeList(*search_)) {
  search_->setPlaceholderText(tr("Search stages"));
  search_->setClearButtonEnabled(true);
  search_->installEventFilter(this);
  list_->setObjectName("library");
  list_->setDragDropMode(QListWidget::DragOnly);
  list_->setIconSize({22, 22});
  list_->setSpacing(1);
  list_->setFrameShape(QFrame::NoFrame);
  list_->viewport()->setBackgroundRole(QPalette::Window);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(8, 8, 8, 0);
  layout->addWidget(search_);
  layout->addWidget(list_);

  connect(&document, &PipelineDocument::changed, this, &StageLibrary::fill,
          Qt::SingleShotConnection);
  connect(search_, &QLineEdit::textChanged, this, &StageLibrary::fill);
  connect(search_, &QLineEdit::returnPressed, this, [this] { choose(list_->currentItem()); });
  connect(list_, &QListWidget::itemActivated, this, &StageLibrary::choose);
}

void StageLibrary::start_search(const QString& text) {
  search_->setFocus();
  search_->setText(text);
}

void StageLibrary::choose(const QListWidgetItem* item) {
  if (item == nullptr) return;
  const std::string type = item->text().toStdString();
  search_->clear();
  Q_EMIT chosen(type);
}

void StageLibrary::fill() {
  const QString wanted = search_->text().trimmed();
  list_->clear();
  bool named = false;  // A match in a name beats one in a summary.
  for (const std::string role : {"origin", "processor", "destination"}) {
    bool has_heading = false;
    for (const Json& type : value_at(document_.catalogue(), {"stages"})) {
      const QString name = text_of(type.at("type"));
      const QString summary = help_text(type.at("summary"));
      const bool in_name = name.contains(QString(wanted).replace(' ', '_'), Qt::CaseInsensitive);
      if (type.at("role") != role || !is_offered(type) ||
          !(in_name || summary.contains(wanted, Qt::CaseInsensitive)))
        continue;
      if (!std::exchange(has_heading, true))
        (new QListWidgetItem(title_of(role + 's'), list_))->setFlags(Qt::NoItemFlags);
      auto* item = new QListWidgetItem(stage_icon(type.at("type"), role), name, list_);
      item->setToolTip(plain_tip(summary));
      if (wanted.isEmpty() || named || (!in_name && list_->currentItem() != nullptr)) continue;
      list_->setCurrentItem(item);
      named = in_name;
    }
  }
}

bool StageLibrary::eventFilter(QObject* watched, QEvent* event) {
  const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
  if (key == Qt::Key_Up || key == Qt::Key_Down) return QCoreApplication::sendEvent(list_, event);
  if (key != Qt::Key_Escape) return QWidget::eventFilter(watched, event);
  search_->clear();
  Q_EMIT cancelled();
  return true;
}

}  // namespace headrace::ui
