#pragma once

#include <QString>
#include <optional>
#include <string>

namespace headrace::ui {

// The unsaved text of one pipeline, kept in an owner-only file so that it outlasts a crash.
class Draft {
 public:
  struct Content {
    std::string source;
    std::string revision;  // Of the file that it started from.
  };

  // `location` is the pipeline's folder, or its daemon's URL.
  Draft(const QString& location, const QString& name);

  std::optional<Content> read() const;
  void write(const Content& content) const;
  void remove() const;

 private:
  QString path_;
};

}  // namespace headrace::ui
