#include "cli/manual.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace headrace::cli {
namespace {

constexpr std::string_view kManEnd = R"(.SH EXIT STATUS
.TP
0
Done.
.TP
1
The run failed, or rejected more than \fBmax_errors\fR of its records.
.TP
2
A wrong command or pipeline.
.SH ENVIRONMENT
.TP
.B HEADRACE_PLUGIN_PATH
The folders of plugins, with colons between, in place of ~/.local/share/headrace/plugins.
.SH SEE ALSO
The manual is in share/doc/headrace, and the examples are in share/headrace/examples, below the
installation's prefix.
)";

// Follows the words typed so far down to a command. Where nothing fits, Bash offers file names.
constexpr std::string_view kCompletion = R"(_headrace() {{
  local -A commands=({}
  ) options=({}
  )
  local path=headrace word typed=${{COMP_WORDS[COMP_CWORD]}} offered
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ ${{options[$path $word]-}} ]] && path+=" $word"
  done
  if [[ $typed == -* ]]; then offered=${{options[$path]}}; else offered=${{commands[$path]}}; fi
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$typed")
}}
complete -o default -F _headrace headrace
)";

std::string roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}});
}

void describe_options(const CommandHelp& command, std::string& out) {
  for (const CommandHelp::Option& option : command.options) {
    out += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n",
                       roff(fmt::format("{}", fmt::join(option.flags, ", "))),
                       option.flags.empty() ? "" : " ", roff(option.value), roff(option.help));
  }
}

void describe_commands(const CommandHelp& parent, const std::string& path, std::string& out) {
  for (const CommandHelp& command : parent.commands) {
    const std::string name = path + ' ' + command.name;
    std::string usage = name;
    for (const CommandHelp::Option& option : command.options) {
      if (option.flags.empty())
        usage += option.required ? ' ' + option.value : " [" + option.value + ']';
    }
    out += fmt::format(".SS {}\n{}.\n", roff(usage), roff(command.help));
    describe_options(command, out);
    describe_commands(command, name, out);
  }
}

void list_words(const CommandHelp& command, const std::string& path, std::string& commands,
                std::string& options) {
  std::vector<std::string> names;
  for (const CommandHelp& below : command.commands) {
    names.push_back(below.name);
    list_words(below, path + ' ' + below.name, commands, options);
  }
  std::vector<std::string> flags{"--help"};
  for (const CommandHelp::Option& option : command.options)
    flags.insert(flags.end(), option.flags.begin(), option.flags.end());
  commands += fmt::format("\n    ['{}']='{}'", path, fmt::join(names, " "));
  options += fmt::format("\n    ['{}']='{}'", path, fmt::join(flags, " "));
}

}  // namespace

std::string man_page(const CommandHelp& program, const std::string& version) {
  std::string out = fmt::format(
      ".TH HEADRACE 1 \"\" \"Headrace {0}\"\n.SH NAME\n{1} \\- {2}\n"
      ".SH SYNOPSIS\n\\fB{1}\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...\n.SH OPTIONS\n",
      version, program.name, program.help);
  describe_options(program, out);
  out += ".SH COMMANDS\n";
  describe_commands(program, program.name, out);
  return out += kManEnd;
}

std::string bash_completion(const CommandHelp& program) {
  std::string commands;
  std::string options;
  list_words(program, program.name, commands, options);
  return fmt::format(kCompletion, commands, options);
}

}  // namespace headrace::cli
