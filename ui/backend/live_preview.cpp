#include "ui/backend/live_preview.h"

#include <fmt/format.h>

#include "ui/base/qt_text.h"

namespace headrace::ui {

using daemon::ApiError;

LivePreview::LivePreview(PipelineDocument& document) : document_(document) {
  timer_.setSingleShot(true);
  timer_.setInterval(25);
  timer_.callOnTimeout(this, &LivePreview::run);
  connect(&document, &PipelineDocument::changed, this, [this] {
    // Moving a stage is no reason to run scripts again.
    Json tree = document_.is_editable() ? document_.tree() : Json{{"text", document_.source()}};
    tree.erase("layout");
    if (std::exchange(previewed_tree_, tree) != tree) timer_.start();
  });
  keep_alive_.callOnTimeout(this, [this] { page("-", 0, 0, false, this, {}); });
  keep_alive_.start(std::chrono::minutes(1));
}

LivePreview::~LivePreview() {
  if (!session_.empty()) document_.connection().call("DELETE", session_path(), {}, nullptr);
}

void LivePreview::run() {
  if (opening_ || !document_.is_loaded()) return timer_.start();
  Json request = options_;
  options_.erase("resample");
  request.update({{"name", document_.name()}, {"source", document_.source()}});
  opening_ = session_.empty();
  document_.connection().call(
      opening_ ? "POST" : "PUT", opening_ ? "/api/v1/previews" : session_path(), request, this,
      [this, number = ++asked_](const Reply& reply) {
        const bool was_opening = std::exchange(opening_, false);
        if (reply.ok()) session_ = reply.body.at("id");
        if (number != asked_) return;
        // Expired, or overtaken on the way by an older request.
        if (reply.status == ApiError::NotFound && !was_opening) session_.clear();
        if (!was_opening &&
            (reply.status == ApiError::NotFound || reply.status == ApiError::Conflict))
          return run();
        accept(reply);
      });
}

void LivePreview::accept(const Reply& reply) {
  answered_ = asked_;
  result_ = reply.ok() ? reply.body : Json{{"failure", reply.error()}, {"problems", Json::array()}};
  Q_EMIT updated();
}

void LivePreview::set_option(const std::string& key, const Json& value) {
  options_[key] = value;
  if (key == "text") options_["edits"] = Json::array();
  timer_.start();
}

void LivePreview::edit_sample(std::size_t row, const std::string& path, const std::string& json) {
  options_["edits"].push_back({{"row", row}, {"path", path}, {"json", json}});
  timer_.start();
}

void LivePreview::resample() {
  set_option("text", nullptr);
  set_option("resample", true);
}

QStringList LivePreview::fields_on(const std::vector<std::string>& ports) const {
  QStringList paths;
  for (const std::string& port : ports) {
    for (const Json& field : value_at(result_, {"links", port, "fields"}))
      paths << text_of(field.at("path"));
  }
  paths.removeDuplicates();
  return paths;
}

FieldTypes LivePreview::types_on(const std::vector<std::string>& ports) const {
  FieldTypes types;
  for (const std::string& port : ports) {
    for (const Json& field : value_at(result_, {"links", port, "fields"}))
      types.emplace(field.at("path").get<std::string>(), text_of(field.at("type")));
  }
  return types;
}

void LivePreview::page(const std::string& stage, std::size_t offset, std::size_t limit,
                       bool rejected, QObject* context, Connection::Done done) {
  if (session_.empty()) return;
  document_.connection().get(
      fmt::format("{}/stages/{}?offset={}&limit={}&rejected={}", session_path(),
                  daemon::Client::escape(stage), offset, limit, rejected),
      context, std::move(done));
}

void LivePreview::evaluate(const std::vector<std::string>& ports, const std::string& expression,
                           QObject* context, Connection::Done done) {
  if (session_.empty()) return;
  Json request{{"links", ports}, {"expression", expression}};
  if (!selected_.is_null()) request["row"] = selected_.at("row");
  document_.connection().call("POST", session_path() + "/evaluate", request, context,
                              std::move(done));
}

void LivePreview::save_case(const Json& request, QObject* context, Connection::Done done) {
  document_.connection().call("POST", session_path() + "/cases", request, context, std::move(done));
}

bool LivePreview::is_in_sample(const Json& row) const {
  return !row.is_null() && row.at("row") < value_at(result_, {"rows"});
}

void LivePreview::select(const Json& row) {
  if (std::exchange(selected_, row) != row) Q_EMIT selection_changed();
}

}  // namespace headrace::ui
