#pragma once

#include <QTimer>
#include <map>

#include "ui/backend/pipeline_document.h"

namespace headrace::ui {

using FieldTypes = std::map<std::string, QString>;  // By path.

// Keeps a preview session in step with the document. Its result also holds the problems.
class LivePreview : public QObject {
  Q_OBJECT

 public:
  explicit LivePreview(PipelineDocument& document);
  LivePreview(const LivePreview&) = delete;
  LivePreview& operator=(const LivePreview&) = delete;
  ~LivePreview() override;

  const Json& result() const { return result_; }
  const Json& problems() const { return value_at(result_, {"problems"}); }
  bool is_current() const { return answered_ == asked_ && !timer_.isActive(); }
  // The paths of the fields that cross these links.
  QStringList fields_on(const std::vector<std::string>& ports) const;
  // A page's JSON cannot tell a decimal from a double, or a datetime from text.
  FieldTypes types_on(const std::vector<std::string>& ports) const;

  // `records`, `text`, `reveal` or `edits`, as the API has them.
  void set_option(const std::string& key, const Json& value);
  const Json& option(const std::string& key) const { return value_at(options_, {key}); }
  void edit_sample(std::size_t row, const std::string& path, const std::string& json);
  void resample();

  void page(const std::string& stage, std::size_t offset, std::size_t limit, bool rejected,
            QObject* context, Connection::Done done);
  // On the selected record as it crosses one of these links, or else on the first that does.
  void evaluate(const std::vector<std::string>& ports, const std::string& expression,
                QObject* context, Connection::Done done);

  // `request` is as the API has it.
  void save_case(const Json& request, QObject* context, Connection::Done done);

  // `row` is one of a page's rows, or null.
  void select(const Json& row);
  const Json& selected() const { return selected_; }
  // False for null, and for a row that comes out of a stage such as `aggregate` or `sort`.
  bool is_in_sample(const Json& row) const;

 Q_SIGNALS:
  void updated();
  void selection_changed();

 private:
  void run();
  void accept(const Reply& reply);
  std::string session_path() const { return "/api/v1/previews/" + session_; }

  PipelineDocument& document_;
  Json options_{{"records", 1000}, {"text", nullptr}, {"reveal", false}, {"edits", Json::array()}};
  Json previewed_tree_;
  Json result_;
  Json selected_;
  std::string session_;
  bool opening_ = false;
  int asked_ = 0;
  int answered_ = 0;
  QTimer timer_;
  QTimer keep_alive_;
};

}  // namespace headrace::ui
