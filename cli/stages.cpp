#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "record/text.h"
#include "runtime/pipeline/reference.h"
#include "runtime/pipeline/schema.h"

namespace headrace::cli {
namespace {

void list_types() {
  std::vector<std::vector<std::string>> rows;
  for (const Role role : {Role::Origin, Role::Processor, Role::Destination}) {
    for (const auto& [name, type] : catalogue()) {
      if (type.role == role)
        rows.push_back({name, std::string(role_name(role)), std::string(type.info.summary)});
    }
  }
  fmt::print("{}\n`headrace stages TYPE` shows a stage's settings.\n", format_table(rows, 3));
}

void describe_type(const std::string& name) {
  const auto found = catalogue().find(name);
  if (found == catalogue().end()) {
    std::vector<std::string> names;
    for (const auto& entry : catalogue()) names.push_back(entry.first);
    throw UsageError(fmt::format("unknown stage type '{}'. {}", name, text::suggest(name, names)));
  }
  fmt::print("{}{}", stage_markdown(found->second), formats_markdown(found->second));
}

}  // namespace

int stages(const StagesArguments& arguments) {
  if (arguments.json) {
    fmt::print("{}\n", dump(catalogue_json(), 2));
  } else if (!arguments.type.empty()) {
    describe_type(arguments.type);
  } else if (arguments.schema) {
    fmt::print("{}\n", dump(pipeline_schema(), 1));
  } else if (arguments.markdown) {
    fmt::print("{}", reference_markdown());
  } else {
    list_types();
  }
  return kDone;
}

}  // namespace headrace::cli
