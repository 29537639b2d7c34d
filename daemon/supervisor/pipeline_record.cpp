#include "daemon/supervisor/pipeline_record.h"

#include <fmt/format.h>

namespace headrace::daemon {
namespace {

constexpr const char* kFileName = "daemon.json";

}  // namespace

PipelineRecord PipelineRecord::load(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / kFileName;
  if (!exists(file)) return {};
  try {
    const Json json = Json::parse(read_file(file));
    if (json.at("version") > kFormatVersion)
      throw std::runtime_error(file.native() + " needs a newer Headrace");
    return {json.at("wanted"),  json.at("mode"),   json.at("parameters"),         json.at("source"),
            json.at("history"), json.at("alerts"), json.value("under_way", false)};
  } catch (const Json::exception&) {
    throw std::runtime_error(
        fmt::format("{} is damaged; starting the pipeline replaces it", file.native()));
  }
}

void PipelineRecord::save(const std::filesystem::path& folder) const {
  const Json json{{"version", kFormatVersion}, {"wanted", wanted},      {"mode", mode},
                  {"parameters", parameters},  {"source", source},      {"history", history},
                  {"alerts", alerts},          {"under_way", under_way}};
  FileSystem& files = FileSystem::real();
  files.ensure_folder(folder, Access::OwnerOnly);
  files.replace_file(folder / kFileName, dump(json), Access::OwnerOnly);
}

void PipelineRecord::add_run(Json run) {
  run["attempts"] = 1;
  const auto is_empty_failure = [](const Json& entry) {
    return entry.at("outcome") == "failed" && entry.value("read", 0) == 0;
  };
  if (!history.empty() && is_empty_failure(run) && is_empty_failure(history[0]) &&
      history[0].at("reason") == run.at("reason")) {
    history[0]["attempts"] = history[0].value("attempts", 1) + 1;
    history[0]["ended"] = run.at("ended");
    return;
  }
  history.insert(history.begin(), std::move(run));
  if (history.size() > kMostRuns) history.erase(history.size() - 1);
}

Json* PipelineRecord::alert_of(const std::string& rule) {
  for (Json& alert : alerts) {
    if (alert.at("rule") == rule) return &alert;
  }
  return nullptr;
}

}  // namespace headrace::daemon
