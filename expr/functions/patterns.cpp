#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "expr/call.h"
#include "expr/regex.h"
#include "expr/text_builder.h"

namespace headrace::expr {
namespace {

std::span<Text> room_for_groups(Evaluation& evaluation, std::size_t last_group) {
  return {evaluation.batch.memory.arena.allocate<Text>(last_group + 1), last_group + 1};
}

bool matches(Evaluation&, Text text, const Regex* regex) { return regex->match_whole(text); }

Value capture(Evaluation& evaluation, Text text, const Regex* regex, std::int64_t group) {
  if (static_cast<std::uint64_t>(group) > regex->group_count()) {
    return evaluation.fail(fmt::format("the regular expression has no group '{}'", group));
  }
  const std::span<Text> groups = room_for_groups(evaluation, group);
  if (!regex->search(text, 0, groups) || groups.back().data() == nullptr) return {};
  return Value::text(groups.back());
}

// Appends `replacement` with its groups filled in. Gives what is wrong with it, if anything.
Text expand(Text replacement, std::span<const Text> groups, TextBuilder& out) {
  const auto is_digit_at = [&](std::size_t at) {
    return at < replacement.size() && absl::ascii_isdigit(replacement[at]);
  };
  for (std::size_t at = 0; at < replacement.size();) {
    const char next = replacement[at++];
    if (next == '\\') {
      if (at == replacement.size()) return "ends with a lone backslash";
      out.append(replacement[at++]);
    } else if (next == '$') {
      if (!is_digit_at(at)) return "has a '$' without a group number";
      std::size_t group = replacement[at++] - '0';
      if (group >= groups.size()) return "names a group that the regular expression lacks";
      // `$10` is group 1 and a zero, unless there are ten groups.
      while (is_digit_at(at) && group * 10 + (replacement[at] - '0') < groups.size()) {
        group = group * 10 + (replacement[at++] - '0');
      }
      out.append(groups[group]);
    } else {
      out.append(next);
    }
  }
  return {};
}

Text replace_all(Evaluation& evaluation, Text text, const Regex* regex, Text replacement) {
  if (text.empty()) text = "";  // Matches are measured from its data.
  const bool uses_groups = replacement.contains('$');
  const std::span<Text> groups =
      room_for_groups(evaluation, uses_groups ? regex->group_count() : 0);
  if (!regex->search(text, 0, groups)) return text;
  TextBuilder out(evaluation, text.size() + replacement.size());
  std::size_t copied = 0;
  do {
    const auto begin = static_cast<std::size_t>(groups[0].data() - text.data());
    out.append(text.substr(copied, begin - copied));
    copied = begin + groups[0].size();
    if (const Text fault = expand(replacement, groups, out); !fault.empty()) {
      evaluation.fail(fmt::format("the replacement '{}' {}", replacement, fault));
    }
  } while (!evaluation.failed() &&
           regex->search(text, copied + (groups[0].empty() ? 1 : 0), groups));
  out.append(text.substr(copied));
  return out.text();
}

}  // namespace

std::span<const Function> pattern_functions() {
  static const Function functions[] = {
      {"str:matches(text, regex)", "Whether the whole text matches.", matches},
      {"str:regExCapture(text, regex, group)",
       "That group of the first match, or null. Group 0 is the whole match.", capture},
      {"str:replaceAll(text, regex, new)",
       "With every match replaced. In the replacement, $1 is a group and a backslash escapes.",
       replace_all},
  };
  return functions;
}

}  // namespace headrace::expr
