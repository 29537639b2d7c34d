#include <CLI/CLI.hpp>

#include "cli/commands.h"

namespace headrace::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", HEADRACE_VERSION);
    app_.require_subcommand(0, 1);
    add_run();
    add_checks();
    add_helpers();
  }

  int execute(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kDone : kWrongUsage;
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return kWrongUsage;
    }
    return exit_code_;
  }

 private:
  CLI::App& command(const char* name, const char* help, std::function<int()> action) {
    return *app_.add_subcommand(name, help)->callback([this, action = std::move(action)] {
      exit_code_ = action();
    });
  }

  CLI::App& pipeline_command(const char* name, const char* help, std::function<int()> action) {
    CLI::App& added = command(name, help, std::move(action));
    added.add_option("FILE", pipeline_.file, "The pipeline")->required();
    added.add_option("-p,--parameter", pipeline_.parameters, "Sets a parameter")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    added
        .add_option("--state", pipeline_.state,
                    "The state folder; by default .headrace/NAME beside FILE")
        ->type_name("DIR");
    added.add_flag("--json", pipeline_.json, "Prints the result as JSON");
    return added;
  }

  void add_run() {
    CLI::App& added = pipeline_command("run", "Processes what is new, and exits",
                                       [this] { return run(pipeline_, run_); });
    added.add_option("--threads", run_.threads, "By default one for each core, up to 8")
        ->check(CLI::Range(1, 256));
    added
        .add_option("--checkpoint-interval", run_.checkpoint_interval,
                    "In milliseconds; by default 1000")
        ->check(CLI::Range(0, 86'400'000));
    added.add_flag("--follow", run_.follow, "Keeps watching for more input");
    added.add_flag("--fresh", run_.fresh,
                   "Reads everything again, and replaces this pipeline's earlier files");
    pipeline_command("reset", "Forgets what was read; earlier output stays",
                     [this] { return reset(pipeline_); });
  }

  void add_checks() {
    pipeline_command("validate", "Lists every problem in a pipeline", [this] {
      return validate(pipeline_, connect_);
    }).add_flag("--connect", connect_, "Also looks at folders and servers");
    CLI::App& added = pipeline_command(
        "preview", "Shows what each stage does to the first records; writes nothing",
        [this] { return preview(pipeline_, preview_); });
    added.add_option("-n,--records", preview_.records, "How many; by default 10")
        ->check(CLI::Range(1, 100'000));
    added.add_option("--stage", preview_.stage, "Shows only this stage");
    added.add_flag("--reveal", preview_.reveal, "Shows the values that the pipeline masks");
  }

  void add_helpers() {
    CLI::App& evaluate = command("eval", "Prints the result of an expression as JSON",
                                 [this] { return eval(eval_); });
    evaluate.add_option("EXPR", eval_.expression, "Such as '${record.price * 2}'")->required();
    evaluate.add_option("--record", eval_.record, "The record")->type_name("JSON");
    evaluate.add_option("--attribute", eval_.attributes, "Gives the record an attribute")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    CLI::App& list = command("stages", "Lists the stage types, or describes one",
                             [this] { return stages(stages_); });
    list.add_option("TYPE", stages_.type, "The type to describe");
    list.add_flag("--json", stages_.json, "Prints every setting and function as JSON");
    list.add_flag("--markdown", stages_.markdown, "Prints the whole reference");
  }

  CLI::App app_{"Headrace, a streaming data collector.", "headrace"};
  int exit_code_ = kDone;
  PipelineArguments pipeline_;
  RunArguments run_;
  PreviewArguments preview_;
  EvalArguments eval_;
  StagesArguments stages_;
  bool connect_ = false;
};

}  // namespace
}  // namespace headrace::cli

int main(int count, char** words) {
  try {
    return headrace::cli::CommandLine().execute(count, words);
  } catch (...) {
    return headrace::cli::report_exception();
  }
}
