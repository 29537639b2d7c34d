#pragma once

#include <string>
#include <vector>

// The man page and shell completion, made from the command line's own description.
namespace headrace::cli {

struct CommandHelp {
  struct Option {
    std::vector<std::string> flags;  // None for a positional argument.
    std::string value;               // What it takes, such as "FILE"; nothing for a switch.
    std::string help;
    bool required = false;
  };

  std::string name;
  std::string help;
  std::vector<Option> options;
  std::vector<CommandHelp> commands;
};

std::string man_page(const CommandHelp& program, const std::string& version);
std::string bash_completion(const CommandHelp& program);

}  // namespace headrace::cli
