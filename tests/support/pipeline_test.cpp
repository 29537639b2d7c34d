#include "tests/support/pipeline_test.h"

#include <fmt/format.h>

#include "runtime/exact_json.h"
#include "runtime/execution/run.h"
#include "runtime/log.h"

namespace headrace::test {
namespace {

Strings describe_problems(const Pipeline& pipeline) {
  Strings lines;
  for (const Diagnostic& problem : pipeline.problems) {
    lines.push_back(fmt::format("{}:{}: {} | {}", problem.place.line, problem.place.column,
                                problem.message, problem.hint));
  }
  return lines;
}

}  // namespace

std::string Ran::counts() const {
  const auto count = [&](const char* name) { return summary.at(name).get<std::uint64_t>(); };
  return fmt::format("{} read, {} written, {} errors, {} dropped", count("read"), count("written"),
                     count("errors"), count("dropped"));
}

Ran run_yaml(const std::string& yaml, const fs::path& folder, const RunWith& with) {
  const Pipeline pipeline = load_pipeline(yaml, {.file = folder / "pipeline.yaml"});
  if (!pipeline.problems.empty()) {
    throw std::invalid_argument(describe_problems(pipeline).front() + "\n" + yaml);
  }
  RunOptions options{.threads = with.threads};
  if (with.chunk_bytes > 0) options.environment.chunk_bytes = with.chunk_bytes;
  if (with.checkpoint_each_chunk) options.checkpoint_interval = {};
  if (with.fresh) options.environment.restart = Restart::Fresh;
  if (with.files != nullptr) options.environment.files = with.files;

  Ran ran;
  set_log_sink([&](Level level, std::string_view about, std::string_view message) {
    ran.log += log_line(level, about, message) + '\n';
  });
  ran.summary = Json::parse(dump_exact(run_pipeline(pipeline, options).to_json()));
  set_log_sink({});
  return ran;
}

Strings problems_in(const std::string& yaml) {
  return describe_problems(load_pipeline(yaml, {.file = "pipeline.yaml"}));
}

std::string example_pipeline(const std::string& name) {
  return read_text(fs::path(HEADRACE_SOURCE_DIR) / "pipelines" / (name + ".yaml"));
}

std::string Chain::yaml() const {
  std::string text =
      "version: 1\nstages:\n  source:\n    type: directory\n    path: in\n" + indented(source, 4);
  std::string previous = "source";
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const std::string name = fmt::format("s{}", index + 1);
    text += fmt::format("  {}:\n    inputs: [{}]\n{}", name, previous, indented(stages[index], 4));
    previous = name;
  }
  return text + fmt::format("  sink:\n    type: local_fs\n    inputs: [{}]\n{}{}\n", previous,
                            indented(sink, 4), rest);
}

std::string indented(std::string_view text, std::size_t spaces) {
  std::string result;
  for (const std::string& line : lines_of(text)) result += std::string(spaces, ' ') + line + '\n';
  return result;
}

std::vector<Json> published_json(const fs::path& folder) {
  std::vector<Json> records;
  for (const std::string& line : lines_of(published_text(folder))) {
    records.push_back(Json::parse(line));
  }
  return records;
}

Strings published_field(const fs::path& folder, const std::string& name) {
  Strings values;
  for (const Json& record : published_json(folder)) {
    const Json& value = record.at(name);
    values.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
  return values;
}

}  // namespace headrace::test
