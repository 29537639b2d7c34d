#include "importer/rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace headrace::importer {
namespace {

// An alert there needs more than its threshold, and here as many.
Json above(const std::string& threshold) {
  const Json count = amount(threshold);
  if (!count.is_number()) return "${" + operand(threshold) + " + 1}";
  return std::min(count.get<std::int64_t>(), INT64_MAX - 1) + 1;
}

class Rules {
 public:
  Rules(const Graph& graph, Migration& migration) : graph_(graph), migration_(migration) {}

  void add_on_link(Config& rule, bool is_drift) {
    const std::string name = names_.make(rule.text("label", rule.text("id")), "rule");
    const auto link = graph_.links.find(rule.text("lane"));
    const char* why_not = link == graph_.links.end()         ? "its link no longer exists"
                          : !rule.flag("enabled")            ? "it is switched off"
                          : !rule.flag("alertEnabled", true) ? "it raises no alert"
                                                             : nullptr;
    if (why_not != nullptr)
      return migration_.note(name, fmt::format("the rule is left out, since {}", why_not));
    Json settings{{"type", is_drift ? "drift" : ""}, {"link", link->second}};
    if (is_drift) {
      migration_.note(name, "the rule tells of any field that is added, removed or retyped");
    } else {
      settings["condition"] = trimmed(rule.text("condition"));
      add_threshold(rule, settings);
      if (!matches(R"(100(\.0)?)", rule.text("samplingPercentage", "5")))
        migration_.note(name, "the rule counts every record, not a sample, so it may alert sooner");
    }
    if (const Json kept = amount(rule.text("samplingRecordsToRetain", "10")); kept != 10)
      settings["keep_samples"] = kept;
    add(name, rule, settings);
  }

  void add_metric(Config& rule) {
    const bool is_on = rule.flag("enabled");
    // Every pipeline has these, switched off.
    if (!is_on && matches(R"((badRecords|stageError|batchTime|memoryLimit)AlertID|idleGaugeID)",
                          rule.text("id"))) {
      return;
    }
    const std::string name = names_.make(rule.text("alertText"), "rule");
    if (!is_on) return migration_.note(name, "the rule is left out, since it is switched off");
    const Json settings = metric_settings(rule);
    if (!settings.is_null()) return add(name, rule, settings);
    migration_.lose(name, fmt::format("a rule on the metric {} with {} has no counterpart",
                                      rule.text("metricId"), rule.text("condition")));
  }

  Json section = Json::object();

 private:
  static void add_threshold(Config& rule, Json& settings) {
    const std::string threshold = rule.text("thresholdValue", "100");
    if (rule.text("thresholdType") == "PERCENTAGE") {
      settings["threshold"] = threshold + '%';
      settings["min_records"] = amount(rule.text("minVolume", "1000"));
    } else {
      settings["threshold"] = above(threshold);
    }
  }

  Json metric_settings(Config& rule) const {
    const std::string metric = rule.text("metricId");
    const std::string element = rule.text("metricElement");
    const std::string condition = replaced(rule.text("condition"), " ", "");
    const Strings idle = match(R"(\$\{time:now\(\)-value\(\)>(\d+)\})", condition);
    if (element == "TIME_OF_LAST_RECEIVED_RECORD" && !idle.empty()) {
      const Strings seconds = match(R"((\d+)000)", idle[1]);
      return {{"type", "idle"},
              {"period", seconds.empty() ? Json(idle[1] + "ms") : duration(amount(seconds[1]))}};
    }
    const Strings test = match(R"(\$\{value\(\)([<>])(\d+)\})", condition);
    if (test.empty()) return nullptr;
    const Strings errors =
        match(R"((?:pipeline\.batchErrorRecords|stage\.(.*)\.errorRecords)\.\w+)", metric);
    if (!errors.empty() && element.ends_with("_COUNT") && test[1] == ">") {
      const auto stage = graph_.names.find(errors[1]);
      return {{"type", "errors"},
              {"link", stage == graph_.names.end() ? errors[1] : stage->second},
              {"threshold", above(test[2])}};
    }
    const Strings rate = match(R"(METER_M(\d+)_RATE)", element);
    if (metric != "pipeline.batchInputRecords.meter" || rate.empty()) return nullptr;
    return {{"type", "throughput"},
            {test[1] == "<" ? "below" : "above", amount(test[2])},
            {"period", rate[1] + 'm'}};
  }

  void add(const std::string& name, Config& rule, Json settings) {
    if (const std::string text = rule.text("alertText"); text != "${alert:info()}")
      settings["alert"] = text;
    section[name] = compact(settings);
    if (rule.flag("sendEmail")) migration_.lose(name, "no e-mail is sent; use a webhook");
  }

  const Graph& graph_;
  Migration& migration_;
  Names names_;
};

}  // namespace

Json rules_section(Config& exported, const Graph& graph, Migration& migration) {
  Rules rules(graph, migration);
  for (Config& rule : exported.groups("dataRuleDefinitions")) rules.add_on_link(rule, false);
  for (Config& rule : exported.groups("driftRuleDefinitions")) rules.add_on_link(rule, true);
  for (Config& rule : exported.groups("metricsRuleDefinitions")) rules.add_metric(rule);
  return rules.section;
}

Json webhooks_section(Config& exported, Migration& migration) {
  Json section = Json::array();
  for (Config& webhook : exported.group("configuration").groups("webhookConfigs")) {
    std::string url = webhook.text("webhookUrl");
    // For chat services, the URL itself is the password.
    if (matches(R"(.*([@?]|/[\w-]{20,}).*)", url)) url = migration.secret("webhook_url", url);
    Strings headers;
    for (const auto& [name, value] : webhook.pairs("headers")) {
      const bool is_secret = names_secret(name) || matches("(?i).*(auth|key).*", name);
      headers.push_back(name + ": " +
                        (is_secret ? migration.secret("webhook_" + name, value) : value));
    }
    section.push_back(compact({{"url", url}, {"headers", headers}}));
    if (!webhook.text("payload").empty())
      migration.lose("webhooks",
                     "the payload is not carried over; a webhook gets the alert as JSON");
    webhook.choice("httpMethod", {{"POST", ""}});
    webhook.ignore(webhook.text("authType", "NONE") == "NONE" ? "contentType|username|password"
                                                              : "contentType");
    if (webhook.text("authType", "NONE") != "NONE") webhook.refuse("authType");
    migration.lose_unread("webhooks", webhook);
  }
  return section;
}

}  // namespace headrace::importer
