#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/pipeline/schedule.h"
#include "runtime/rules/rule.h"
#include "runtime/stage/catalogue.h"

namespace headrace {

class Query;

constexpr const char* kOriginalsFolder = "originals";  // In the state folder.

enum class OnError : std::uint8_t { Error, Discard, Stop };

// The checks that every processor and destination can make before it takes a record.
struct Guards {
  std::vector<FieldPath> required_fields;
  std::vector<Expression> preconditions;
  OnError on_error = OnError::Error;
};

// One output of one stage.
struct Port {
  std::string name;  // "stage" or "stage.output"
  std::size_t stage = 0;
  std::size_t readers = 0;
  bool carries_events = false;
};

struct PipelineStage {
  std::string name;
  const StageType* type = nullptr;
  std::unique_ptr<Stage> instance;
  Guards guards;
  std::vector<std::size_t> inputs;  // Ports.
  std::size_t first_port = 0;
  std::size_t port_count = 0;  // Without the one for events, which follows them.
  // Its own settings have no problem. Only a preview runs a pipeline in which some do.
  bool sound = true;

  // Its name in the state. An origin's position does not depend on what it is called.
  std::string owner;
  // Changes with its settings.
  std::string fingerprint;

  Origin& origin() const { return static_cast<Origin&>(*instance); }
  Processor& processor() const { return static_cast<Processor&>(*instance); }
  Destination& destination() const { return static_cast<Destination&>(*instance); }
};

struct Webhook {
  std::string url;
  std::vector<std::pair<std::string, std::string>> headers;
};

// How the daemon runs a pipeline.
struct Supervision {
  bool follow = true;
  std::optional<Schedule> schedule;
  std::int64_t max_retries = 0;
  std::vector<Webhook> webhooks;
};

// A loaded pipeline. Its stages hold state, so it serves for one run.
struct Pipeline {
  static constexpr int kFormatVersion = 1;

  std::string source;  // The file's text.
  std::string title;
  std::filesystem::path state_folder;
  // Changes with anything that could change the output.
  std::string fingerprint;

  // The origin comes first, and each stage after its inputs. The user's stages are followed by
  // the two destinations below.
  std::vector<PipelineStage> stages;
  std::size_t error_stage() const { return stages.size() - 2; }  // Takes the error records,
  std::size_t spool_stage() const { return stages.size() - 1; }  // and this their originals.
  std::span<const PipelineStage> user_stages() const { return {stages.data(), error_stage()}; }

  std::vector<Port> ports;
  // The port for a stage's events, if anything listens there.
  std::optional<std::size_t> event_port(std::size_t stage) const;
  std::vector<Rule> rules;
  std::vector<std::shared_ptr<Query>> queries;
  Supervision supervision;
  Threshold max_errors;
  std::chrono::milliseconds keep_originals{};

  std::map<std::string, Value, std::less<>> parameters;
  std::unique_ptr<Arena> parameter_text;

  // In the order in which they stand in the file. It can run only if there are none.
  std::vector<Diagnostic> problems;
};

struct LoadOptions {
  // Relative paths start beside it, and it gives the default state folder.
  std::filesystem::path file;
  std::map<std::string, std::string> parameters;
  std::filesystem::path state_folder;
  // Also looks at folders and servers.
  bool connect = false;
};

// Throws `std::system_error` if the file cannot be read.
Pipeline load_pipeline(const LoadOptions& options);
Pipeline load_pipeline(std::string source, const LoadOptions& options);

// Lets each stage see the others. Needed again if one is replaced.
void introduce_stages(Pipeline& pipeline);

std::filesystem::path state_folder_of(const LoadOptions& options);

// The settings of the pipeline itself, of a stage type, and those that a role adds to it.
std::vector<Setting> pipeline_settings();
std::vector<Setting> stage_settings(const StageType& type);
std::vector<Setting> guard_settings();

}  // namespace headrace
