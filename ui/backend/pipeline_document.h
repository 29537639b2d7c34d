#pragma once

#include <QObject>
#include <QTimer>
#include <QUndoStack>

#include "ui/backend/connection.h"
#include "ui/backend/draft.h"
#include "ui/model/graph.h"

namespace headrace::ui {

// One pipeline file being edited. Its text is the document: each edit rewrites as little of it as
// it can, and undo brings back earlier text.
class PipelineDocument : public QObject {
  Q_OBJECT

 public:
  PipelineDocument(Connection& connection, std::string name);

  const std::string& name() const { return name_; }
  std::string api_path() const { return daemon::Client::path_of(name_); }
  Connection& connection() const { return connection_; }
  const Json& catalogue() const { return catalogue_; }
  QUndoStack& undo_stack() { return undo_; }

  const std::string& source() const { return source_; }
  const Json& tree() const { return tree_; }
  const Graph& graph() const { return graph_; }
  bool is_loaded() const { return loaded_; }
  // False while the text is not valid YAML, which only a text editor can mend.
  bool is_editable() const { return editable_; }
  bool is_modified() const { return source_ != saved_source_; }
  bool has_conflict() const { return !conflict_.is_null(); }

  // `author` is not told to show the change, since it made it. Its edits in a row with the same
  // `title` are undone as one.
  void edit(const QString& title, const std::function<void(Json&)>& change,
            const QObject* author = nullptr);
  void set(const Path& path, const Json& value, const QObject* author = nullptr);
  void set_source(const QString& title, const std::string& source, const QObject* author = nullptr);

  void save(const std::function<void()>& then = {});
  // After the file changed outside while there were unsaved edits.
  void resolve_conflict(bool keep_mine);
  void discard_draft();

 Q_SIGNALS:
  void changed(const QObject* author);
  void save_state_changed();
  void notice(const QString& text, bool is_refusal);

 private:
  class Change;

  void show(const std::string& source, const QObject* author);
  void look_at_file();
  void open(const Json& file);
  void adopt(const Json& file);
  void write_draft() const;

  Connection& connection_;
  std::string name_;
  Draft draft_;
  Json catalogue_;
  QUndoStack undo_;

  std::string source_;
  Json tree_ = Json::object();
  Graph graph_;
  bool loaded_ = false;
  bool editable_ = false;

  std::string saved_source_;
  std::string revision_;
  Json conflict_;
  // So that an answer from before a save is not taken for an outside edit.
  int file_generation_ = 0;
  bool looking_ = false;
  bool saving_ = false;
  QTimer file_timer_;
  QTimer draft_timer_;
};

}  // namespace headrace::ui
