#pragma once

#include <QLineEdit>

#include "ui/backend/pipeline_document.h"

namespace headrace::ui {

// Edits the key at the end of `path`. The paths of other editors hold that key, so unlike a value
// it changes only once the editing is finished.
class NameEdit : public QLineEdit {
 public:
  // It may be called when the editor is gone, and the key too.
  using Rename = std::function<void(const std::string& name)>;

  // No name may have one of the `forbidden` characters.
  NameEdit(PipelineDocument& document, Path path, std::string forbidden, Rename rename);

  // Takes what was typed so far, as Enter does.
  void finish();

 private:
  PipelineDocument& document_;
  Path path_;
  std::string forbidden_;
  Rename rename_;
};

}  // namespace headrace::ui
