#pragma once

#include <absl/time/clock.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "runtime/json.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace::daemon {

using Parameters = std::map<std::string, std::string>;

// A request's `parameters`, whose values may be text, numbers or booleans.
Parameters parameters_in(const Json& request);
// Changes with every byte of the source.
std::string revision_of(std::string_view source);
// ISO 8601, in UTC.
std::string timestamp(absl::Time time = absl::Now());

// The folders that one daemon serves, and its parameters for them. Immutable.
class Site {
 public:
  // Throws if `environment` is given and cannot be used.
  Site(const std::filesystem::path& pipelines, const std::filesystem::path& state,
       const std::filesystem::path& environment);

  static bool is_valid_name(std::string_view name);

  const std::filesystem::path& pipelines() const { return pipelines_; }
  const std::filesystem::path& state() const { return state_; }
  // Both throw `ApiError` for a name that is not valid.
  std::filesystem::path file_of(const std::string& name) const;
  // The state that `headrace run` left beside the file, if the daemon has none of its own.
  std::filesystem::path state_of(const std::string& name) const;

  // `requested` wins over the environment file.
  LoadOptions options_for(const std::string& name, const std::string& source,
                          const Parameters& requested) const;

 private:
  std::filesystem::path pipelines_;
  std::filesystem::path state_;
  Parameters common_;
  std::map<std::string, Parameters> by_pipeline_;
};

// What a worker needs to load the pipeline.
Json worker_request(const std::string& source, const LoadOptions& options);
// Whether two sources differ in nothing but comments, spelling, `layout` and `queries`.
bool runs_the_same(const std::string& source, const std::string& other);

}  // namespace headrace::daemon
