#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

// Each command returns the program's exit code.
namespace headrace::cli {

constexpr int kDone = 0;
constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

// A wrong command or pipeline. Any other exception is a failure.
using UsageError = std::invalid_argument;

struct PipelineArguments {
  std::string file;
  std::vector<std::string> parameters;  // NAME=VALUE
  std::string state;
  bool json = false;
};

struct RunArguments {
  std::size_t threads = 0;
  std::size_t checkpoint_interval = 1000;
  bool follow = false;
  bool fresh = false;
};

struct PreviewArguments {
  std::size_t records = 10;
  std::string stage;
  bool reveal = false;
};

struct TestArguments {
  std::string junit;  // A file.
  std::string only;   // A case's name.
  bool reveal = false;
};

struct EvalArguments {
  std::string expression;
  std::string record = "{}";
  std::vector<std::string> attributes;
};

struct StagesArguments {
  std::string type;
  bool json = false;
  bool markdown = false;
  bool schema = false;
};

struct DaemonArguments {
  std::string pipelines;
  std::string state;
  std::string environment;
  std::string listen = "127.0.0.1:18630";
  std::string certificate;
  std::string key;
  std::size_t preview_seconds = 30;
  std::size_t preview_idle_seconds = 900;
  std::size_t preview_megabytes = 2000;
};

// Which daemon to ask, and about which pipeline.
struct RemoteArguments {
  std::string name;
  std::string state = ".headrace";
  std::string url;
  std::string token_file;
  std::string authority;
  bool json = false;
};

struct StartArguments {
  std::vector<std::string> parameters;
  bool once = false;
  bool follow = false;
};

struct TapArguments {
  std::string link;
  std::size_t records = SIZE_MAX;
};

int run(const PipelineArguments& pipeline, const RunArguments& arguments);
int validate(const PipelineArguments& pipeline, bool connect);
int preview(const PipelineArguments& pipeline, const PreviewArguments& arguments);
int test(const PipelineArguments& pipeline, const TestArguments& arguments);
int reset(const PipelineArguments& pipeline, const std::vector<std::string>& files);
int replay(const PipelineArguments& pipeline);
int eval(const EvalArguments& arguments);
int import_file(const std::string& file);
int stages(const StagesArguments& arguments);

int serve(const DaemonArguments& arguments);
int work();
int status(const RemoteArguments& arguments);
int start(const RemoteArguments& arguments, const StartArguments& how);
int stop(const RemoteArguments& arguments);
int dismiss(const RemoteArguments& arguments, const std::string& rule);
int top(const RemoteArguments& arguments);
int tap(const RemoteArguments& arguments, const TapArguments& what);

// Prints the exception that is being handled, and returns its exit code.
int report_exception();

}  // namespace headrace::cli
