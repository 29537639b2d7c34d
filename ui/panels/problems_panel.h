#pragma once

#include <QWidget>

#include "ui/backend/live_preview.h"

namespace headrace::ui {

// Lists the pipeline's problems. `go_to` gets the one that is clicked.
QWidget* make_problems_panel(const LivePreview& preview,
                             const std::function<void(const Json&)>& go_to);

}  // namespace headrace::ui
