#include "ui/base/widgets.h"

#include "ui/base/theme.h"

namespace headrace::ui {
namespace {

QWidget* stack_of(std::initializer_list<QWidget*> widgets, QBoxLayout::Direction direction,
                  Qt::Alignment alignment) {
  auto* holder = new QWidget;
  QBoxLayout* layout = flush_layout(holder, direction, 3);
  for (QWidget* widget : widgets) layout->addWidget(widget, 0, alignment);
  return holder;
}

}  // namespace

QLabel* plain_label(const QString& text, const char* style) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("style", style);
  return label;
}

QLabel* paragraph(const QString& text, const char* style) {
  QLabel* label = plain_label(text, style);
  label->setWordWrap(true);
  return label;
}

QToolButton* small_button(const QString& icon_name, const QString& tip, const QString& name) {
  auto* button = new QToolButton;
  button->setIcon(icon(icon_name));
  button->setToolTip(tip);
  button->setAccessibleName(tip);
  button->setObjectName(name);
  return button;
}

QBoxLayout* flush_layout(QWidget* owner, QBoxLayout::Direction direction, int spacing) {
  auto* layout = new QBoxLayout(direction, owner);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(spacing);
  return layout;
}

QWidget* column_of(std::initializer_list<QWidget*> widgets) {
  return stack_of(widgets, QBoxLayout::TopToBottom, {});
}

QWidget* row_of(std::initializer_list<QWidget*> widgets) {
  return stack_of(widgets, QBoxLayout::LeftToRight, Qt::AlignTop);
}

}  // namespace headrace::ui
