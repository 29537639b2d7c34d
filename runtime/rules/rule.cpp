#include "runtime/rules/rule.h"

namespace headrace {

Rule::Rule(std::string name, Settings& settings) : name(std::move(name)) {
  link = settings.text({.key = "link", .help = "The output to watch: `stage` or `stage.output`."});
  condition = settings.condition({.key = "condition", .help = "True for a record that matches."});
  threshold = settings.threshold(
      {.key = "threshold",
       .help = "The alert is raised at this count of matches, or this share of the records.",
       .fallback = "1"});
  alert = settings.expression(
      {.key = "alert",
       .help = "The alert's text. Expressions in it see the first record that matched.",
       .fallback = ""});
  min_records = settings.integer({.key = "min_records",
                                  .help = "A share counts only once this many were looked at.",
                                  .fallback = "100",
                                  .advanced = true});
  const Threshold share = settings.threshold(
      {.key = "sampling",
       .help = "The share of records to look at. Only those count towards the threshold.",
       .fallback = "100%",
       .advanced = true});
  if (settings.given("sampling") && (!share.is_percentage || share.amount == 0)) {
    settings.problem("sampling", "'sampling' is a share above zero, such as 5%");
  }
  sampling = share.amount / 100;
  keep_samples = settings.integer({.key = "keep_samples",
                                   .help = "How many matching records to keep with the alert.",
                                   .fallback = "10",
                                   .max = 100,
                                   .advanced = true});
}

}  // namespace headrace
