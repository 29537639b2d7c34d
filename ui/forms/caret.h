#pragma once

#include <QWidget>

namespace headrace::ui {

// Where the keyboard is within a form, so that it can go on there once the form is made anew.
class Caret {
 public:
  // Nowhere, if `form` is null or does not have the focus.
  explicit Caret(const QWidget* form);

  void restore(const QWidget& form) const;

 private:
  QString editor_;        // Its object name.
  qsizetype place_ = -1;  // Among the form's `editors_`.
  qsizetype editors_ = 0;
  int position_ = 0;
  bool selects_all_ = false;
};

}  // namespace headrace::ui
