#include "ui/backend/draft.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFileInfo>
#include <QSaveFile>
#include <QStandardPaths>

#include "ui/model/tree.h"

namespace headrace::ui {

Draft::Draft(const QString& location, const QString& name) {
  const QByteArray key = (location + '\n' + name).toUtf8();
  path_ = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/drafts/" +
          QCryptographicHash::hash(key, QCryptographicHash::Sha256).toHex().left(32) + ".json";
}

std::optional<Draft::Content> Draft::read() const {
  QFile file(path_);
  if (!file.open(QFile::ReadOnly)) return std::nullopt;
  const Json saved = Json::parse(file.readAll().toStdString(), nullptr, false);
  if (text_at(saved, {"source"}).empty()) return std::nullopt;
  return Content{text_at(saved, {"source"}), text_at(saved, {"revision"})};
}

void Draft::write(const Content& content) const {
  QDir().mkpath(QFileInfo(path_).path());
  QSaveFile file(path_);
  if (!file.open(QFile::WriteOnly)) return;
  file.setPermissions(QFile::ReadOwner | QFile::WriteOwner);
  file.write(QByteArray::fromStdString(
      dump({{"version", 1}, {"source", content.source}, {"revision", content.revision}})));
  file.commit();
}

void Draft::remove() const { QFile::remove(path_); }

}  // namespace headrace::ui
