#include "runtime/preview/preview.h"

#include <fmt/format.h>

#include "cli/loading.h"
#include "cli/terminal.h"
#include "formats/json/json_text.h"
#include "record/text.h"
#include "runtime/log.h"

namespace headrace::cli {
namespace {

const Value& at(const Value& map, std::string_view name) { return *map.field(name); }
std::string text_at(const Value& map, std::string_view name) {
  return printable(at(map, name).as_text());
}

// A name may have been hidden within the path, whose brackets then need quoting.
FieldPath parse_shown_path(std::string_view text) {
  try {
    return FieldPath::parse(text);
  } catch (const SyntaxError&) {
    return FieldPath().child(text.substr(1));
  }
}

class PreviewPrinter {
 public:
  // `merged` of its dropped records went into another's group.
  void print_stage(const Value& stage, std::uint64_t merged) {
    const auto count = [&](std::string_view name) { return grouped(at(stage, name).as_integer()); };
    line("1", fmt::format("{} ({}): {} in, {} out, {} rejected, {} dropped{}",
                          text_at(stage, "name"), text_at(stage, "type"), count("in"), count("out"),
                          count("errors"), grouped(at(stage, "dropped").as_integer() - merged),
                          merged > 0 ? fmt::format(", {} merged", grouped(merged)) : ""));
    is_writer_ = at(stage, "role").as_text() == "destination" && at(stage, "out").as_integer() > 0;
    for (const Value& row : at(stage, "rows").items()) print_row(row);
    fmt::print("\n");
  }

 private:
  void line(std::string_view style, const std::string& text) const {
    // On a terminal a record keeps to its line; a pipe gets all of it.
    const std::string shown =
        is_terminal_ && style.empty() ? text::abbreviate(text, width_ - 1) : text;
    if (is_terminal_ && !style.empty()) {
      fmt::print("\x1b[{}m{}\x1b[0m\n", style, shown);
    } else {
      fmt::print("{}\n", shown);
    }
  }

  void print_row(const Value& row) const {
    const std::span<const Value> inputs = at(row, "inputs").items();
    const std::span<const Value> outputs = at(row, "outputs").items();
    const std::span<const Value> errors = at(row, "errors").items();
    const std::string number = fmt::format("  #{:<3}", at(row, "row").as_integer() + 1);
    if (inputs.empty()) line("2", fmt::format("{} from {}", number, text_at(row, "source")));
    for (const Value& input : inputs) line("", fmt::format("{} in   {}", number, to_json(input)));
    for (const Value& output : outputs) {
      if (inputs.empty()) {
        line("", fmt::format("       out  {}", to_json(at(output, "record"))));
      } else {
        print_changes(inputs[0], output);
      }
    }
    for (const Value& error : errors) {
      line("31",
           fmt::format("       error {}: {}", text_at(error, "code"), text_at(error, "message")));
    }
    if (outputs.empty() && errors.empty() && !is_writer_) line("2", "       dropped");
  }

  void print_changes(const Value& before, const Value& output) const {
    const Value& changes = at(output, "changes");
    line("", fmt::format("       out  to {}{}", text_at(output, "link"),
                         changes.items().empty() ? ", fields unchanged" : ""));
    for (std::size_t index = 0; index < changes.items().size(); ++index) {
      const FieldPath path = parse_shown_path(changes.shape()->name(index));
      const auto value_in = [&](const Value& root) {
        const Value* value = path.find(root);
        return value != nullptr ? to_json(*value) : "";
      };
      const std::string name = printable(path.text());
      const std::string now = value_in(at(output, "record"));
      const std::string_view what = changes.items()[index].as_text();
      if (what == "added") line("32", fmt::format("          + {} = {}", name, now));
      if (what == "changed")
        line("33", fmt::format("          ~ {} = {}, was {}", name, now, value_in(before)));
      if (what == "removed")
        line("31", fmt::format("          - {}, was {}", name, value_in(before)));
    }
  }

  bool is_terminal_ = is_terminal(stdout);
  std::size_t width_ = width_of(stdout);
  bool is_writer_ = false;
};

}  // namespace

int preview(const PipelineArguments& pipeline, const PreviewArguments& arguments) {
  const std::optional<Pipeline> loaded = load(pipeline);
  if (!loaded) return kWrongUsage;
  std::vector<std::string> names;
  for (const PipelineStage& stage : loaded->user_stages()) names.push_back(stage.name);
  if (!arguments.stage.empty() && !std::ranges::contains(names, arguments.stage)) {
    throw UsageError(fmt::format("there is no stage '{}'. {}", arguments.stage,
                                 text::suggest(arguments.stage, names)));
  }

  const Preview result(*loaded, Sample::from_origin(*loaded, arguments.records));
  Memory memory;
  const Trace trace = result.trace(arguments.reveal);
  const Value all = trace.describe_all(arguments.records, memory);
  std::vector<Value> stages;
  for (const Value& stage : at(all, "stages").items()) {
    if (arguments.stage.empty() || at(stage, "name").as_text() == arguments.stage)
      stages.push_back(stage);
  }
  if (pipeline.json) {
    fmt::print("{}\n", to_json(Value::map({{"stages", Value::list(stages, memory)}}, memory)));
    return kDone;
  }
  PreviewPrinter printer;
  for (const Value& stage : stages) {
    const auto index = std::ranges::find(names, at(stage, "name").as_text()) - names.begin();
    printer.print_stage(stage, trace.counts(index).merged);
  }
  fmt::print(stderr, "This was a preview: nothing was written.\n");
  return kDone;
}

}  // namespace headrace::cli
