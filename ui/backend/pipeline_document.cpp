#include "ui/backend/pipeline_document.h"

#include "ui/base/qt_text.h"
#include "ui/model/yaml_text.h"

namespace headrace::ui {

class PipelineDocument::Change final : public QUndoCommand {
 public:
  Change(PipelineDocument& document, const QString& title, std::string after, const QObject* author)
      : QUndoCommand(title),
        document_(document),
        before_(document.source_),
        after_(std::move(after)),
        author_(author) {}

  void undo() override { document_.show(before_, nullptr); }
  void redo() override {
    document_.show(after_, std::exchange(is_first_, false) ? author_ : nullptr);
  }
  int id() const override { return author_ != nullptr ? 1 : -1; }

  bool mergeWith(const QUndoCommand* next) override {
    const auto& change = static_cast<const Change&>(*next);
    if (change.text() != text() || change.author_ != author_) return false;
    after_ = change.after_;
    return true;
  }

 private:
  PipelineDocument& document_;
  std::string before_;
  std::string after_;
  const QObject* author_;
  bool is_first_ = true;
};

PipelineDocument::PipelineDocument(Connection& connection, std::string name)
    : connection_(connection), name_(std::move(name)), draft_(connection.location(), qt(name_)) {
  draft_timer_.setSingleShot(true);
  draft_timer_.callOnTimeout(this, &PipelineDocument::write_draft);
  file_timer_.callOnTimeout(this, &PipelineDocument::look_at_file);
  connection_.get("/api/v1/stages", this, [this](const Reply& reply) {
    if (!reply.ok()) return Q_EMIT notice(qt(reply.error()), true);
    catalogue_ = reply.body;
    look_at_file();
    file_timer_.start(700);
  });
}

void PipelineDocument::show(const std::string& source, const QObject* author) {
  source_ = source;
  const std::optional<Json> parsed = parse_tree(source_);
  editable_ = parsed.has_value();
  if (parsed) tree_ = *parsed;
  graph_ = Graph(tree_, catalogue_);
  if (!draft_timer_.isActive()) draft_timer_.start(300);
  Q_EMIT changed(author);
  Q_EMIT save_state_changed();
}

void PipelineDocument::set_source(const QString& title, const std::string& source,
                                  const QObject* author) {
  if (source != source_) undo_.push(new Change(*this, title, source, author));
}

void PipelineDocument::edit(const QString& title, const std::function<void(Json&)>& change,
                            const QObject* author) {
  if (!editable_)
    return Q_EMIT notice(tr("The file is not valid YAML. Mend it in the YAML tab first."), true);
  Json wanted = tree_;
  change(wanted);
  if (wanted == tree_) return;
  // Positions change often and matter least, so they stay at the end, out of a diff's way.
  if (wanted.contains("layout") && wanted.size() > tree_.size()) {
    Json layout = wanted["layout"];
    wanted.erase("layout");
    wanted["layout"] = std::move(layout);
  }
  set_source(title, rewrite(source_, wanted), author);
}

void PipelineDocument::set(const Path& path, const Json& value, const QObject* author) {
  edit(
      tr("change %1").arg(qt(to_string(path))), [&](Json& tree) { set_at(tree, path, value); },
      author);
}

void PipelineDocument::look_at_file() {
  if (saving_ || std::exchange(looking_, true)) return;
  connection_.get(
      api_path() + "/source", this, [this, generation = file_generation_](const Reply& reply) {
        looking_ = false;
        if (!reply.ok() && reply.status != daemon::ApiError::NotFound)
          return Q_EMIT notice(qt(reply.error()), true);
        const Json file = reply.ok() ? reply.body : Json{{"source", ""}, {"revision", ""}};
        if (!loaded_) return open(file);
        if (generation != file_generation_ || file.at("revision") == revision_) return;
        if (reply.ok() && is_modified() && file.at("source") != source_) {
          conflict_ = file;
          return Q_EMIT save_state_changed();
        }
        adopt(file);
        if (reply.ok()) set_source(tr("outside edit"), saved_source_);
      });
}

void PipelineDocument::open(const Json& file) {
  loaded_ = true;
  adopt(file);
  show(revision_.empty() ? "version: 1\n" : saved_source_, nullptr);
  const std::optional<Draft::Content> draft = draft_.read();
  if (!draft || draft->source == source_) return;
  set_source(tr("recovery of unsaved work"), draft->source);
  // If the file has changed since, this makes it a conflict.
  revision_ = draft->revision;
  Q_EMIT notice(tr("Unsaved work was recovered. Undo goes back to the file."), false);
}

void PipelineDocument::adopt(const Json& file) {
  saved_source_ = file.at("source");
  revision_ = file.at("revision");
  conflict_ = nullptr;
  ++file_generation_;
  write_draft();
  Q_EMIT save_state_changed();
}

void PipelineDocument::resolve_conflict(bool keep_mine) {
  if (!has_conflict()) return;
  adopt(Json(conflict_));
  if (!keep_mine) set_source(tr("outside edit"), saved_source_);
}

void PipelineDocument::save(const std::function<void()>& then) {
  if (!loaded_) return;
  if (saving_) return QTimer::singleShot(20, this, [this, then] { save(then); });
  if (!is_modified()) return then ? then() : void();
  saving_ = true;
  connection_.call("PUT", api_path() + "/source", {{"source", source_}, {"revision", revision_}},
                   this, [this, then, source = source_](const Reply& reply) {
                     saving_ = false;
                     if (!reply.ok())
                       return Q_EMIT notice(tr("Not saved: %1").arg(qt(reply.error())), true);
                     adopt({{"source", source}, {"revision", reply.body.at("revision")}});
                     if (then) then();
                   });
}

void PipelineDocument::write_draft() const {
  if (source_.empty()) return;  // It has yet to be looked for.
  is_modified() ? draft_.write({source_, revision_}) : draft_.remove();
}

void PipelineDocument::discard_draft() {
  draft_timer_.stop();
  draft_.remove();
}

}  // namespace headrace::ui
