#include <CLI/CLI.hpp>
#include <optional>

#include "cli/commands.h"
#include "cli/manual.h"
#include "cli/plugin.h"
#include "daemon/api/routes.h"

namespace headrace::cli {
namespace {

CommandHelp help_of(const CLI::App& app) {
  CommandHelp help{app.get_name(), app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    auto& added = help.options.emplace_back();
    for (const std::string& name : option->get_snames()) added.flags.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) added.flags.push_back("--" + name);
    const std::string type = option->get_expected_min() > 0 ? option->get_type_name() : "";
    added.value = added.flags.empty() ? option->get_name() : type.substr(0, type.find(":INT"));
    added.help = option->get_description();
    added.required = option->get_required();
  }
  for (const CLI::App* command : app.get_subcommands({})) {
    if (!command->get_group().empty()) help.commands.push_back(help_of(*command));
  }
  return help;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", HEADRACE_VERSION);
    app_.require_subcommand(0, 1);
    add_run();
    add_checks();
    add_test();
    add_helpers();
    add_plugin();
    add_manual();
    add_daemon();
    add_remote();
  }

  int execute(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kDone : kWrongUsage;
    }
    if (!exit_code_) std::cerr << app_.help();
    return exit_code_.value_or(kWrongUsage);
  }

 private:
  CLI::App& command(const char* name, const char* help, std::function<int()> action) {
    return command_in(app_, name, help, [name = std::string(name), action = std::move(action)] {
      // Other commands speak of a refused plugin only where a stage type is unknown.
      use_plugins(name == "stages" || name == "daemon");
      return action();
    });
  }

  // One that loads no plugins.
  CLI::App& command_in(CLI::App& parent, const char* name, const char* help,
                       std::function<int()> action) {
    return *parent.add_subcommand(name, help)->callback([this, action = std::move(action)] {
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
                     [this] { return reset(pipeline_, files_); })
        .add_option("--file", files_, "Forgets only the files with this name, path or glob")
        ->type_name("GLOB")
        ->allow_extra_args(false);
    pipeline_command("replay", "Sends the originals of error records through again",
                     [this] { return replay(pipeline_); });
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

  void add_test() {
    CLI::App& added = pipeline_command("test", "Runs the cases in NAME.test.yml, offline",
                                       [this] { return test(pipeline_, test_); });
    added.add_option("--only", test_.only, "Runs only this case")->type_name("CASE");
    added.add_option("--junit", test_.junit, "Also writes the results as JUnit XML")
        ->type_name("FILE");
    added.add_flag("--reveal", test_.reveal, "Shows the values that the pipeline masks");
  }

  void add_helpers() {
    CLI::App& evaluate = command("eval", "Prints the result of an expression as JSON",
                                 [this] { return eval(eval_); });
    evaluate.add_option("EXPR", eval_.expression, "Such as '${record.price * 2}'")->required();
    evaluate.add_option("--record", eval_.record, "The record")->type_name("JSON");
    evaluate.add_option("--attribute", eval_.attributes, "Gives the record an attribute")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    command("import", "Prints a Data Collector export as a pipeline",
            [this] { return import_file(pipeline_.file); })
        .add_option("EXPORT", pipeline_.file, "The exported JSON")
        ->required();
    CLI::App& list = command("stages", "Lists the stage types, or describes one",
                             [this] { return stages(stages_); });
    list.add_option("TYPE", stages_.type, "The type to describe");
    list.add_flag("--json", stages_.json, "Prints every setting and function as JSON");
    list.add_flag("--markdown", stages_.markdown, "Prints the whole reference");
    list.add_flag("--schema", stages_.schema, "Prints a JSON Schema of pipeline files");
  }

  void add_plugin() {
    CLI::App& plugin = *app_.add_subcommand("plugin", "Manages stages of your own");
    plugin.require_subcommand(0, 1);
    command_in(plugin, "new", "Makes a project with a stage and its test",
               [this] { return new_plugin(plugin_); })
        .add_option("NAME", plugin_, "Of the folder, the plugin and its stage type")
        ->required();
    command_in(plugin, "install", "Builds and installs a plugin, or replaces it",
               [this] { return install_plugin(plugin_); })
        .add_option("PATH", plugin_, "Its project's folder, or the built NAME.so")
        ->required();
    command_in(plugin, "list", "Lists the plugins, and why any is refused", list_plugins);
    command_in(plugin, "remove", "Removes a plugin", [this] { return remove_plugin(plugin_); })
        .add_option("NAME", plugin_, "The plugin")
        ->required();
  }

  // The build and scripts/generate-docs run these, for the files that are installed.
  void add_manual() {
    const auto print = [](const std::string& text) {
      return std::cout << text << std::flush ? kDone : kFailed;
    };
    command_in(app_, "man-page", "", [=, this] {
      return print(man_page(help_of(app_), HEADRACE_VERSION));
    }).group("");
    command_in(app_, "bash-completion", "", [=, this] {
      return print(bash_completion(help_of(app_)));
    }).group("");
    command_in(app_, "openapi", "", [=] {
      return print(dump(daemon::openapi_document(), 2));
    }).group("");
  }

  void add_daemon() {
    CLI::App& added = command("daemon", "Supervises a folder of pipelines, and serves the HTTP API",
                              [this] { return serve(daemon_); });
    added.add_option("--pipelines", daemon_.pipelines, "DIR/NAME.yaml is the pipeline NAME")
        ->type_name("DIR")
        ->required();
    added
        .add_option("--state", daemon_.state,
                    "By default .headrace among the pipelines, as for `run`")
        ->type_name("DIR");
    added.add_option("--listen", daemon_.listen, "Port 0 takes any free one")
        ->type_name("HOST:PORT")
        ->capture_default_str();
    added.add_option("--environment", daemon_.environment, "Parameters for this machine, in YAML")
        ->type_name("FILE");
    added.add_option("--tls-cert", daemon_.certificate, "Needed for any address but loopback")
        ->type_name("FILE");
    added.add_option("--tls-key", daemon_.key, "The certificate's key")->type_name("FILE");
    const auto limit = [&](const char* name, std::size_t& value, const char* help) {
      added.add_option(name, value, help)->check(CLI::Range(1, 1'000'000))->capture_default_str();
    };
    limit("--preview-time", daemon_.preview_seconds, "Seconds that one preview may take");
    limit("--preview-memory", daemon_.preview_megabytes,
          "Megabytes that a preview session may use");
    limit("--preview-expiry", daemon_.preview_idle_seconds,
          "Seconds after which an unused session is closed");
    command("worker", "", work).group("")->allow_extras();
  }

  CLI::App& remote_command(const char* name, const char* help, std::function<int()> action) {
    CLI::App& added = command(name, help, std::move(action));
    added.group("With a running daemon");
    added.add_option("--state", remote_.state, "The state folder of a daemon on this machine")
        ->type_name("DIR")
        ->envname("HEADRACE_STATE")
        ->capture_default_str();
    added.add_option("--url", remote_.url, "Any other daemon")->envname("HEADRACE_URL");
    added.add_option("--token-file", remote_.token_file, "For --url")
        ->type_name("FILE")
        ->envname("HEADRACE_TOKEN_FILE");
    added.add_option("--ca", remote_.authority, "The certificate to trust")
        ->type_name("FILE")
        ->envname("HEADRACE_CA");
    return added;
  }

  void add_remote() {
    CLI::App& states =
        remote_command("status", "Shows every pipeline's state, or one's with its runs",
                       [this] { return status(remote_); });
    CLI::App& starts =
        remote_command("start", "Starts a pipeline", [this] { return start(remote_, start_); });
    CLI::App& stops = remote_command("stop", "Stops a pipeline at a checkpoint",
                                     [this] { return stop(remote_); });
    CLI::App& dismisses =
        remote_command("dismiss", "Dismisses an alert", [this] { return dismiss(remote_, rule_); });
    CLI::App& tops = remote_command("top", "Shows a live table of pipelines and stages",
                                    [this] { return top(remote_); });
    for (CLI::App* added : {&states, &starts, &stops, &dismisses, &tops}) {
      added->add_option("NAME", remote_.name, "The pipeline")
          ->required(added != &states && added != &tops);
    }
    for (CLI::App* added : {&states, &starts, &stops})
      added->add_flag("--json", remote_.json, "Prints the result as JSON");
    starts.add_option("-p,--parameter", start_.parameters, "Sets a parameter")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    starts.add_flag("--once", start_.once, "Runs now, to the end of the input")
        ->excludes(starts.add_flag("--follow", start_.follow, "Keeps watching for more input"));
    dismisses.add_option("RULE", rule_, "The alert's rule")->required();
    CLI::App& taps = remote_command("tap", "Prints a sample of the records that cross a link",
                                    [this] { return tap(remote_, tap_); });
    taps.add_option(
            "LINK", tap_.link,
            "PIPELINE/STAGE or PIPELINE/STAGE.OUTPUT; PIPELINE/ can be left out if only one runs")
        ->required();
    taps.add_option("-n,--records", tap_.records, "Exits after this many");
  }

  CLI::App app_{"Headrace, a streaming data collector.", "headrace"};
  std::optional<int> exit_code_;  // Nothing if no whole command was given.
  PipelineArguments pipeline_;
  RunArguments run_;
  PreviewArguments preview_;
  TestArguments test_;
  EvalArguments eval_;
  StagesArguments stages_;
  DaemonArguments daemon_;
  RemoteArguments remote_;
  StartArguments start_;
  TapArguments tap_;
  std::vector<std::string> files_;
  std::string rule_;
  std::string plugin_;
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
