#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

// Each command returns the program's exit code.
namespace headrace::cli {

constexpr int kDone = 0;
constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

// A wrong command or pipeline. Any other exception is a failure.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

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

struct EvalArguments {
  std::string expression;
  std::string record = "{}";
  std::vector<std::string> attributes;
};

struct StagesArguments {
  std::string type;
  bool json = false;
  bool markdown = false;
};

int run(const PipelineArguments& pipeline, const RunArguments& arguments);
int validate(const PipelineArguments& pipeline, bool connect);
int preview(const PipelineArguments& pipeline, const PreviewArguments& arguments);
int reset(const PipelineArguments& pipeline);
int eval(const EvalArguments& arguments);
int stages(const StagesArguments& arguments);

// Prints the exception that is being handled, and returns its exit code.
int report_exception();

}  // namespace headrace::cli
