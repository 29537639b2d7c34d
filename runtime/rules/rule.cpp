#include "runtime/rules/rule.h"

namespace headrace {
namespace {

std::optional<double> rate(Settings& settings, const char* key, const char* help) {
  const std::int64_t value =
      settings.integer({.key = key, .help = help, .fallback = "", .when = {"type", "throughput"}});
  return settings.given(key) ? std::optional(static_cast<double>(value)) : std::nullopt;
}

}  // namespace

Rule::Rule(std::string name, Settings& settings)
    : name(std::move(name)),
      kind(settings.choice<Kind>(
          {.key = "type",
           .help = "`data` counts matching records. `drift` notices fields that are added, removed "
                   "or retyped. `errors`, `idle` and `throughput` watch the run's figures.",
           .fallback = "data",
           .choices = {"data", "drift", "errors", "idle", "throughput"}})) {
  const Setting::When for_data{"type", "data"};
  const Setting::When counting{"type", "data or errors"};
  link = settings.text(
      {.key = "link",
       .help = "The output to watch: `stage` or `stage.output`; for `errors`, the stage. If not "
               "given: the origin's output, or all errors.",
       .fallback = ""});
  condition = settings.condition(
      {.key = "condition", .help = "True for a record that matches.", .when = for_data});
  threshold = settings.threshold(
      {.key = "threshold",
       .help = "The alert is raised at this count, or this share of the records.",
       .fallback = "1",
       .when = counting});
  alert = settings.expression(
      {.key = "alert",
       .help = "The alert's text. Expressions in it see the first record that matched.",
       .fallback = ""});
  period = settings.duration(
      {.key = "period",
       .help = "For `idle`: how long without a record. For `throughput`: the time to average over.",
       .fallback = "1m",
       .min = 100,
       .when = {"type", "idle or throughput"}});
  below = rate(settings, "below", "Raises the alert under this many records a second.");
  above = rate(settings, "above", "Raises the alert over this many records a second.");
  min_records = settings.integer({.key = "min_records",
                                  .help = "A share counts only once this many were looked at.",
                                  .fallback = "100",
                                  .when = counting,
                                  .advanced = true});
  const Threshold share = settings.threshold(
      {.key = "sampling",
       .help = "The share of records to look at. Only those count towards the threshold.",
       .fallback = "100%",
       .when = for_data,
       .advanced = true});
  sampling = share.amount / 100;
  keep_samples = settings.integer({.key = "keep_samples",
                                   .help = "How many matching records to keep with the alert.",
                                   .fallback = "10",
                                   .max = 100,
                                   .advanced = true});

  if (!settings.sound()) return;
  if (settings.given("sampling") && (!share.is_percentage || share.amount == 0)) {
    settings.problem("sampling", "'sampling' is a share above zero, such as 5%");
  }
  if (kind == Kind::Throughput && !below && !above) {
    settings.problem("below", "a throughput rule needs `below` or `above`");
  }
}

}  // namespace headrace
