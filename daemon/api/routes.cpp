#include "daemon/api/routes.h"

#include <fmt/format.h>

#include "daemon/api/queries.h"
#include "daemon/api/save_case.h"
#include "daemon/protocol/api_error.h"
#include "daemon/supervisor/preview_sessions.h"
#include "daemon/supervisor/supervisor.h"
#include "importer/import.h"
#include "record/text.h"
#include "runtime/exact_json.h"
#include "runtime/pipeline/reference.h"

namespace headrace::daemon {
namespace {

std::shared_ptr<Supervised> pipeline_of(Call& call) {
  return call.services.supervisor.find(call.path.at("name"));
}

std::string status(Call& call) { return dump(pipeline_of(call)->status()); }

std::string list(Call& call) {
  Json all = Json::array();
  for (const auto& pipeline : call.services.supervisor.all()) all.push_back(pipeline->status());
  return dump(all);
}

std::string read_source(Call& call) {
  const std::filesystem::path file = call.services.site.file_of(pipeline_of(call)->name());
  if (!exists(file)) throw ApiError(ApiError::NotFound, "the pipeline's file is gone");
  const std::string source = read_file(file, Document::kMaxBytes + 1);
  return dump({{"source", source}, {"revision", revision_of(source)}});
}

Json validation_of(Call& call, const std::string& name) {
  const std::string source = call.arguments.at("source");
  LoadOptions options = call.services.site.options_for(name, source, parameters_in(call.arguments));
  options.connect = call.arguments.value("connect", false);
  return validation_json(load_pipeline(source, options));
}

std::string save_source(Call& call) {
  const std::string source = call.arguments.at("source");
  call.services.supervisor.save(call.path.at("name"), source, call.arguments.value("revision", ""));
  Json result = validation_of(call, call.path.at("name"));
  result["revision"] = revision_of(source);
  return dump(result);
}

std::string import_pipeline(Call& call) {
  try {
    const Imported made = import_export(call.arguments.at("export").get<std::string>());
    return dump({{"yaml", made.yaml}, {"losses", made.losses}, {"notes", made.notes}});
  } catch (const std::invalid_argument& error) {
    throw ApiError(ApiError::Invalid, error.what());
  }
}

std::string start(Call& call) {
  const std::string mode = call.arguments.value("mode", "");
  if (!mode.empty() && mode != "follow" && mode != "once")
    throw ApiError(ApiError::BadRequest, "`mode` is follow or once");
  pipeline_of(call)->start(mode, parameters_in(call.arguments));
  return status(call);
}

std::string stop(Call& call) {
  pipeline_of(call)->stop();
  return status(call);
}

std::string reset(Call& call) {
  const auto globs = call.arguments.value("files", std::vector<std::string>());
  if (globs.empty() && call.arguments.contains("files")) {
    throw ApiError(ApiError::BadRequest, "`files` is empty; leave it out to reset everything");
  }
  return dump({{"files", pipeline_of(call)->reset(globs)}});
}

std::string tap(Call& call, const std::optional<std::string>& link) {
  return pipeline_of(call)->tap(
      link, call.arguments.at("limit"),
      std::chrono::milliseconds(call.arguments.at("wait").get<std::int64_t>()));
}

std::string snapshot(Call& call) {
  const std::string found = tap(call, std::nullopt);
  if (found == "[]") throw ApiError(ApiError::TimedOut, "no records came within the time to wait");
  return found.substr(1, found.size() - 2);
}

std::string dismiss(Call& call) {
  pipeline_of(call)->dismiss(call.path.at("rule"));
  return "{}";
}

std::string page(Call& call) {
  call.arguments["stage"] = call.path.at("stage");
  return call.services.previews.ask(call.path.at("id"), "page", call.arguments);
}

std::string close_session(Call& call) {
  call.services.previews.remove(call.path.at("id"));
  return "{}";
}

std::vector<Route> make_routes() {
  const std::string one = "/api/v1/pipelines/{name}";
  const std::string status_fields =
      "`name`, `title`, `state`, `read`, `written`, `errors`, `dropped`, `rate`, `alerts`, and "
      "where they apply "
      "`reason`, `mode`, `next_run`, `pid` and `refused`.";
  const std::string validation =
      "`valid`, and `problems` with `line`, `column`, `message`, `hint` and `setting`.";
  const std::string html = "text/html; charset=utf-8";
  const std::string page_for_browsers = "A page. A browser gives the token as a Basic password.";
  const Argument source{
      .name = "source", .type = "string", .help = "The pipeline's YAML.", .required = true};
  const Argument name{"name", "string", "The name that it has or will have, for its parameters."};
  const Argument parameters{"parameters", "object", "Values for the pipeline's parameters."};
  const Argument wait{"wait", "integer", "Milliseconds to wait for records.", 2000, 60'000};
  const std::vector<Argument> preview{
      {"source", "string", "The pipeline's YAML, which may have problems. Required at first."},
      name,
      parameters,
      {"records", "integer", "The size of the sample, up to 100,000; at first 100."},
      {"text", "string", "Input to use in place of the origin's, or null."},
      {"edits", "array",
       "Changes to the sample, each with `row`, `value` and optionally `path`. In place of "
       "`value`, "
       "`json` is its text, in which numbers keep their digits."},
      {"reveal", "boolean", "Shows the values that the pipeline masks."},
      {"resample", "boolean", "Reads the sample again."}};
  const std::string previewed =
      "`id`, `valid`, `problems`, `rows`, counts by `stages`, counts and `fields` by `links`, "
      "`log`, and any `failure`.";

  return {
      {"GET",
       "/healthz",
       Right::None,
       "Whether the daemon is up.",
       "`status`.",
       {},
       [](Call&) { return dump({{"status", "ok"}}); }},
      {"GET",
       "/metrics",
       Right::Read,
       "Every pipeline's figures.",
       "Prometheus text.",
       {},
       [](Call& call) { return prometheus_text(call.services.supervisor); },
       "text/plain; version=0.0.4; charset=utf-8"},
      {"GET",
       "/api/v1/openapi.json",
       Right::Read,
       "This document, with a path for each published query.",
       "OpenAPI 3.1.",
       {},
       [](Call& call) {
         return dump(openapi_document(query_routes(call.services.supervisor)), 2);
       }},
      {"GET",
       "/api/v1/stages",
       Right::Read,
       "The stage types with their settings, and the functions.",
       "`stages`, `guards`, `pipeline`, `rule`, `query` and `functions`.",
       {},
       [](Call&) { return dump(catalogue_json()); }},
      {"POST",
       "/api/v1/validate",
       Right::Full,
       "Checks a pipeline that need not be saved.",
       validation,
       {source, name, parameters, {"connect", "boolean", "Also looks at folders and servers."}},
       [](Call& call) {
         return dump(validation_of(call, call.arguments.value("name", "unsaved")));
       }},
      {"POST",
       "/api/v1/import",
       Right::Full,
       "Translates a Data Collector export. It saves nothing.",
       "`yaml`, the `losses` that could not be carried over, and `notes`.",
       {{.name = "export", .type = "string", .help = "The export's JSON.", .required = true}},
       import_pipeline},

      {"GET",
       "/api/v1/pipelines",
       Right::Read,
       "The status of every pipeline.",
       "A list of statuses.",
       {},
       list},
      {"GET", one, Right::Read, "One pipeline's status.", status_fields, {}, status},
      {"GET",
       one + "/source",
       Right::Full,
       "Its file.",
       "`source` and `revision`.",
       {},
       read_source},
      {"PUT",
       one + "/source",
       Right::Full,
       "Saves its file, unless someone else has changed it.",
       "`revision`, " + validation,
       {source,
        {"revision", "string", "Of the content to replace. Leave it out for a new pipeline."}},
       save_source},
      {"POST",
       one + "/start",
       Right::Full,
       "Starts it, or leaves it running.",
       "Its status.",
       {{"mode", "string", "`follow` or `once`, in place of the pipeline's own mode and schedule."},
        parameters},
       start},
      {"POST", one + "/stop", Right::Full, "Stops it at a checkpoint.", "Its status.", {}, stop},
      {"POST",
       one + "/reset",
       Right::Full,
       "Forgets what a stopped pipeline has read.",
       "The `files` that matched.",
       {{"files", "array", "Globs for names or paths. Only those files are forgotten."}},
       reset},
      {"POST",
       one + "/replay",
       Right::Full,
       "Sends the originals of its error records through again.",
       "The run, as in the history.",
       {},
       [](Call& call) { return dump(pipeline_of(call)->replay()); }},

      {"GET",
       one + "/history",
       Right::Read,
       "Its last 100 runs, newest first.",
       "A list with `started`, `ended`, `mode`, `outcome`, `reason`, `attempts` and the counts.",
       {},
       [](Call& call) { return dump(pipeline_of(call)->history()); }},
      {"GET",
       one + "/metrics",
       Right::Read,
       "The figures of its current or last run.",
       "The totals, and counts, `rate` and `latency` by `stages` and by `links`.",
       {},
       [](Call& call) { return dump(pipeline_of(call)->metrics()); }},
      {"GET",
       one + "/logs",
       Right::Full,
       "Its last 1,000 log lines.",
       "A list with `number`, `time`, `level`, `about` and `message`.",
       {{"after", "integer", "Only lines with a higher number.", 0,
         std::numeric_limits<std::int64_t>::max()}},
       [](Call& call) {
         return dump(pipeline_of(call)->log_book().after(call.arguments.at("after")));
       }},
      {"GET",
       one + "/errors",
       Right::Full,
       "The last 100 error records of its current or last run.",
       "A list, newest first.",
       {},
       [](Call& call) { return pipeline_of(call)->recent_errors(); }},
      {"GET",
       one + "/alerts",
       Right::Full,
       "The alerts that nobody has dismissed.",
       "A list with `rule`, `text`, `matches`, `samples` and `time`.",
       {},
       [](Call& call) { return dump_exact(pipeline_of(call)->alerts()); }},
      {"DELETE",
       one + "/alerts/{rule}",
       Right::Full,
       "Dismisses an alert; its rule counts afresh.",
       "Nothing.",
       {},
       dismiss},
      {"GET",
       one + "/links/{link}/sample",
       Right::Full,
       "Records that cross a link from now on.",
       "A list of records.",
       {{"limit", "integer", "The most records.", 10, 1000}, wait},
       [](Call& call) { return tap(call, call.path.at("link")); }},
      {"GET",
       one + "/snapshot",
       Right::Full,
       "The next batch, at every stage.",
       "`stages`, each with counts and `rows`.",
       {{"limit", "integer", "The most rows for each stage.", 10, 1000}, wait},
       snapshot},

      {"GET",
       one + "/queries",
       Right::Read,
       "The queries that it publishes.",
       "A list with `name`, `description`, `parameters`, `path` and `form`.",
       {},
       list_queries},
      {.method = "GET",
       .path = one + "/queries/{query}",
       .needs = Right::Read,
       .summary = "Runs a published query, with an argument for each of its parameters.",
       .answer = "A list of rows.",
       .arguments = {format_argument()},
       .handle = answer_query,
       .answers_rows = true},
      {"GET",
       "/queries",
       Right::Read,
       "Links to the forms of all published queries.",
       page_for_browsers,
       {},
       show_query_index,
       html},
      {.method = "GET",
       .path = "/queries/{name}/{query}",
       .needs = Right::Read,
       .summary = "A query's form, and with arguments its result.",
       .answer = page_for_browsers,
       .arguments = {format_argument()},
       .handle = show_query_form,
       .content_type = html,
       .answers_rows = true},

      {"POST", "/api/v1/previews", Right::Full, "Opens a preview session, and pins its sample.",
       previewed, preview,
       [](Call& call) { return call.services.previews.create(call.arguments); }},
      {"PUT", "/api/v1/previews/{id}", Right::Full,
       "Runs it again with changes. An older request gets 409.", previewed, preview,
       [](Call& call) {
         return call.services.previews.update(call.path.at("id"), call.arguments);
       }},
      {"GET",
       "/api/v1/previews/{id}/stages/{stage}",
       Right::Full,
       "A page of what one stage did.",
       "`total`, `offset`, and `rows` with `row`, `source`, `inputs`, `outputs`, `errors` and "
       "`route`.",
       {{"offset", "integer", "The first row of the page.", 0, 1'000'000},
        {"limit", "integer", "The most rows.", 100, 1000},
        {"rejected", "boolean", "Only the rows that the stage rejected."}},
       page},
      {"POST",
       "/api/v1/previews/{id}/evaluate",
       Right::Full,
       "Tries an expression on a record of the sample.",
       "`row`, `type` and `value`.",
       {{.name = "expression", .type = "string", .help = "A template.", .required = true},
        {.name = "links",
         .type = "array",
         .help = "The record is taken as it crosses one of these.",
         .required = true},
        {"row", "integer", "The record's row. If that does not cross them, the first that does."}},
       [](Call& call) {
         return call.services.previews.ask(call.path.at("id"), "evaluate", call.arguments);
       }},
      {"POST",
       "/api/v1/previews/{id}/cases",
       Right::Full,
       "Adds rows of the sample, and what became of them, to the pipeline's test cases.",
       "`file`, and the counts `records`, `made_up` and `left_out`.",
       {{.name = "name", .type = "string", .help = "The case's name.", .required = true},
        {"rows", "array", "Up to 1,000 rows; by default the first 10."},
        {"stages", "array", "Stages whose records are expected, besides the destinations'."},
        {"keep_masked", "boolean",
         "Writes the real values of masked fields, and not made-up ones."}},
       save_case},
      {"DELETE",
       "/api/v1/previews/{id}",
       Right::Full,
       "Closes a session.",
       "Nothing.",
       {},
       close_session},
  };
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> all = make_routes();
  return all;
}

}  // namespace headrace::daemon
