#include "daemon/api/save_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "daemon/protocol/api_error.h"
#include "daemon/supervisor/preview_sessions.h"
#include "runtime/cases/capture.h"

namespace headrace::daemon {
namespace {

void check(const Json& request) {
  constexpr std::size_t kLongestName = 200;
  const std::string name = request.at("name");
  if (name.empty() || name.size() > kLongestName)
    throw ApiError(ApiError::BadRequest,
                   fmt::format("a case's name has 1 to {} bytes", kLongestName));
  const Json rows = request.value("rows", Json::array());
  if (rows.size() > cases::CaptureRequest::kMostRows ||
      !std::ranges::all_of(rows, &Json::is_number_unsigned)) {
    throw ApiError(ApiError::BadRequest, fmt::format("`rows` is a list of up to {} row numbers",
                                                     cases::CaptureRequest::kMostRows));
  }
}

void add_to_file(const std::filesystem::path& file, const std::string& yaml) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  try {
    const std::string present = exists(file) ? read_file(file, Document::kMaxBytes + 1) : "";
    FileSystem::real().replace_file(weakly_canonical(file), cases::with_case(present, yaml),
                                    Access::Shared);
  } catch (const std::invalid_argument& error) {
    throw ApiError(ApiError::Conflict, fmt::format("the case cannot be added to {}: {}",
                                                   file.filename().native(), error.what()));
  }
}

}  // namespace

std::string save_case(Call& call) {
  check(call.arguments);
  Json made =
      Json::parse(call.services.previews.ask(call.path.at("id"), "capture", call.arguments));
  const std::filesystem::path file =
      cases::case_file_of(call.services.site.file_of(made.at("pipeline")));
  add_to_file(file, made.at("yaml"));
  for (const char* key : {"pipeline", "yaml"}) made.erase(key);
  made["file"] = file.filename().native();
  return dump(made);
}

}  // namespace headrace::daemon
