#pragma once

#include <map>

#include "ui/backend/live_preview.h"

namespace headrace::ui {

// One stage's rows in the preview, fetched a page at a time as they come into sight.
class PreviewRows : public QObject {
  Q_OBJECT

 public:
  explicit PreviewRows(LivePreview& preview) : preview_(preview) {}

  // The old rows stay until the first new page is here, so that nothing flickers.
  void load(const std::string& stage, bool only_rejected, int first_visible);
  int count() const { return count_; }
  // Records reach a stage whose settings have a problem, but it does not take them.
  bool has_run() const;
  // Null until its page has come.
  const Json& at(int row);
  LivePreview& preview() const { return preview_; }

 Q_SIGNALS:
  void arrived(const Json& rows, bool is_first);

 private:
  static constexpr int kPage = 50;
  static constexpr std::size_t kKeptPages = 40;

  void fetch(int page, bool is_first);

  LivePreview& preview_;
  std::string stage_;
  bool only_rejected_ = false;
  int generation_ = 0;
  int count_ = 0;
  bool fetching_ = false;
  std::map<int, Json> pages_;
};

}  // namespace headrace::ui
