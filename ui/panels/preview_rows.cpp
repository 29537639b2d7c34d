#include "ui/panels/preview_rows.h"

namespace headrace::ui {

void PreviewRows::load(const std::string& stage, bool only_rejected, int first_visible) {
  const bool is_same_list = stage == stage_ && only_rejected == only_rejected_;
  stage_ = stage;
  only_rejected_ = only_rejected;
  ++generation_;
  if (!value_at(preview_.result(), {"stages", stage}).is_null())
    return fetch(is_same_list ? std::max(first_visible, 0) / kPage : 0, true);
  pages_.clear();
  count_ = 0;
  Q_EMIT arrived(Json::array(), true);
}

bool PreviewRows::has_run() const {
  return value_at(preview_.result(), {"stages", stage_, "in"}) != 0;
}

void PreviewRows::fetch(int page, bool is_first) {
  fetching_ = true;
  preview_.page(stage_, static_cast<std::size_t>(page) * kPage, kPage, only_rejected_, this,
                [=, this, generation = generation_](const Reply& reply) {
                  if (generation != generation_) return;
                  fetching_ = false;
                  if (!reply.ok()) return;
                  if (is_first || pages_.size() > kKeptPages) pages_.clear();
                  count_ = reply.body.at("total");
                  Q_EMIT arrived(pages_[page] = reply.body.at("rows"), is_first);
                });
}

const Json& PreviewRows::at(int row) {
  static const Json absent;
  const auto page = pages_.find(row / kPage);
  if (page != pages_.end())
    return static_cast<std::size_t>(row % kPage) < page->second.size() ? page->second[row % kPage]
                                                                       : absent;
  // One request at a time: each answer repaints, and that asks for what is in sight by then.
  if (!fetching_ && row >= 0 && row < count_) fetch(row / kPage, false);
  return absent;
}

}  // namespace headrace::ui
