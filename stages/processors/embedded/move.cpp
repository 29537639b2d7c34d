#include "stages/processors/embedded/move.h"

#include <fmt/format.h>

#include <utility>

namespace headrace::embedded {

Move::Move(Settings& settings, Setting field, Traits& traits)
    : field_(settings.field(std::move(field))),
      target_(settings.field(
          {.key = "into",
           .help = "Where the result goes; `/` replaces the record. If not given: `field`.",
           .fallback = ""})) {
  if (field_.has_wildcards()) settings.problem("field", "'field' names one field: no wildcards");
  if (target_.has_wildcards()) settings.problem("into", "'into' names one field: no wildcards");
  if (!settings.given("into")) target_ = field_;
  traits.derives.push_back({target_, {field_}});
}

std::string Move::put(Value value, Record& record, Memory& memory) const {
  if (target_.is_root() && value.is_null()) return "it holds nothing to replace the record with";
  if (value.depth() + target_.depth() > kMaxDepth)
    return fmt::format("{} would nest deeper than {}", target_.text(), kMaxDepth);
  if (target_.set(record.root, value, memory)) return {};
  return fmt::format("the map or list to hold {} does not exist", target_.text());
}

}  // namespace headrace::embedded
