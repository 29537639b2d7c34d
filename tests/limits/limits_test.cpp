// The limits of docs/limits.md, each from both sides, with the real program under a cap on memory.
// `scripts/endurance --limits` tries those that take hundreds of megabytes.
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <future>
#include <map>

#include "tests/daemon/daemon_test.h"
#include "tests/support/program_test.h"

namespace headrace::test {
namespace {

using std::size_t;
using ::testing::AnyOf;
using ::testing::StartsWith;

// RLIMIT_DATA counts the stacks of threads, and the daemon has some 60 of 8 MiB.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr rlim_t kCommandMemory = RLIM_INFINITY;
constexpr rlim_t kDaemonMemory = RLIM_INFINITY;
#else
constexpr rlim_t kCommandMemory = 300'000'000;
constexpr rlim_t kDaemonMemory = 800'000'000;
#endif

template <typename Try>
struct Limit {
  const char* name;
  size_t works;
  size_t refused;
  const char* refusal;
  std::function<Try> attempt;

  friend void PrintTo(const Limit& limit, std::ostream* out) { *out << limit.name; }
};

// `pattern` has {} for the item's number.
std::string listed(size_t count, std::string_view pattern, std::string_view separator = ",") {
  std::string text;
  for (size_t item = 0; item < count; ++item) {
    if (item > 0) text += separator;
    text += fmt::format(fmt::runtime(pattern), item);
  }
  return text;
}

std::string nested(size_t depth) { return std::string(depth, '[') + '1' + std::string(depth, ']'); }

std::string padded(std::string_view start, size_t size, std::string_view end = "\n") {
  return fmt::format("{:x<{}}{}", start, size - end.size(), end);
}

std::string json_line(const std::string& value) { return R"({"v":")" + value + "\"}\n"; }

std::string long_text_query(size_t size) {
  return fmt::format("SELECT printf('%.*c', {}, 'x') AS v", size);
}

// Commands

struct Command {
  Strings arguments;
  std::map<std::string, std::string> files;
  std::string success;  // In what it prints.
  int code = 0;
};

Command run_one(const std::string& input, Chain chain = {}) {
  chain.rest = "max_errors: 0";
  return {{"run", "p.yaml", "--json", "--threads", "2"},
          {{"p.yaml", chain.yaml()}, {"in/a", input}},
          R"("written":1,"errors":0,)"};
}

Command with_file(Command command, const std::string& name, std::string text) {
  command.files[name] = std::move(text);
  return command;
}

Command validate(const std::string& yaml) {
  return {{"validate", "p.yaml"}, {{"p.yaml", yaml}}, "is valid"};
}

std::string case_with(const std::string& value) {
  return fmt::format(R"(version: 1
cases: {{c: {{text: '{{"v": {0}}}', expect: {{sink: [{{v: {0}}}]}}}}}}
)",
                     value);
}

Command run_cases(const std::string& cases) {
  return {{"test", "p.yaml"}, {{"p.yaml", Chain{}.yaml()}, {"p.test.yml", cases}}, "1 passed"};
}

// No stage of these has a counterpart, hence the code.
Command import_with(size_t stages, const std::string& unused) {
  const std::string text =
      fmt::format(R"({{"unused": {}, "pipelineConfig": {{"stages": [{}]}}}})", unused,
                  listed(stages, R"({{"stageName": "x", "instanceName": "s{}"}})"));
  return {{"import", "export.json"}, {{"export.json", text}}, "\nstages:", 1};
}

Command sum_of(const std::string& number) {
  return run_one(json_line(number),
                 {.stages = {"type: aggregate\nfields: {/sum: {function: sum, of: /v}}"}});
}

Command create_table(const std::string& fields) {
  std::string yaml =
      Route{.sink = "type: database_table\nurl: sqlite:a.db\ntable: t\ncreate: true"}.yaml();
  return with_file(run_one('{' + fields + "}\n"), "p.yaml",
                   yaml.replace(yaml.find("100%"), 4, "0"));
}

Command with_query(const std::string& setting) {
  return validate(Chain{}.yaml() + "\nqueries: {q: {url: 'sqlite:a.db', sql: SELECT 1, " + setting +
                  "}}");
}

Command with_window(const std::string& setting) {
  return validate(
      Chain{.stages = {"type: distinct\nwindow: {size: 1m, time: /at, " + setting + '}'}}.yaml());
}

Command with_http(size_t token_size, const std::string& more = "") {
  return validate(Route{.source = fmt::format("type: http\nformat: json\ntoken: {}\n{}",
                                              std::string(token_size, 'q'), more)}
                      .yaml());
}

using CommandLimit = Limit<Command(size_t)>;

std::vector<CommandLimit> file_limits() {
  return {
      {"Bytes", 4'000'000, 4'000'001, "longer than 4000000 bytes",
       [](size_t n) { return validate(padded(Chain{}.yaml() + "\n#", n)); }},
      {"Stages", 1000, 1001, "up to 1000 stages",
       [](size_t n) {
         return run_one("{}\n", {.stages = Strings(n - 2, "type: expression\nfields: {/v: a}")});
       }},
      {"BytesOfCases", 4'000'000, 4'000'001, "longer than 4000000 bytes",
       [](size_t n) { return run_cases(padded(case_with("1") + '#', n)); }},
      {"Nesting", 32, 33, "nests more than 32 deep",
       [](size_t n) { return run_cases(case_with(nested(n - 6))); }},
      // A value takes 64 bytes more than its text, of 16 million in all.
      {"Values", 245'000, 250'000, "too many values",
       [](size_t n) {
         return validate(Route{.source = fmt::format("type: database_query\nurl: sqlite:a.db\n"
                                                     "table: t\ncursor: [{}]",
                                                     listed(n, "c"))}
                             .yaml());
       }},
      {"NestingOfAnExpression", 256, 257, "more than 256 levels",
       [](size_t n) {
         return Command{
             {"eval", fmt::format("${{{:(>{}}{:)>{}}}}", "'ok'", n + 4, "", n)}, {}, "\"ok\""};
       }},
      {"BytesOfAScript", 16 << 20, (16 << 20) + 1, "over 16 MiB",
       [](size_t n) {
         return with_file(run_one("{}\n", {.stages = {"type: python\nscript_file: s.py"}}), "s.py",
                          padded("output.write(records[0]) #", n));
       }},
      {"StagesOfAnExport", 1000, 1001, "more than 1000 stages",
       [](size_t n) { return import_with(n, "0"); }},
      {"ItemsOfAnExport", 10'000, 10'001, "more than 10000 items",
       [](size_t n) { return import_with(1, '[' + listed(n, "{}") + ']'); }},
      {"NestingOfAnExport", 32, 33, "nests more than 32 deep",
       [](size_t n) { return import_with(1, nested(n)); }},
  };
}

std::vector<CommandLimit> setting_limits() {
  return {
      {"MaxRecordBytes", 64'000'000, 64'000'001, "max_record_bytes",
       [](size_t n) {
         return validate(
             Chain{.source = fmt::format("format: {{type: json, max_record_bytes: {}}}", n)}
                 .yaml());
       }},
      {"MaxBodyBytes", 256'000'000, 256'000'001, "max_body_bytes",
       [](size_t n) { return with_http(16, fmt::format("max_body_bytes: {}", n)); }},
      {"Token", 16, 15, "at least 16", [](size_t n) { return with_http(n); }},
      {"WindowSize", 3660, 3661, "size",
       [](size_t n) {
         return run_one("{}\n",
                        {.stages = {fmt::format(
                             "type: aggregate\nfields: {{/n: count}}\nwindow: {{size: {}d}}", n)}});
       }},
      {"WindowLateness", 3660, 3661, "lateness",
       [](size_t n) { return with_window(fmt::format("lateness: {}d", n)); }},
      {"WindowIdle", 3660, 3661, "idle",
       [](size_t n) { return with_window(fmt::format("idle: {}d", n)); }},
      {"WindowRecords", 100'000'000, 100'000'001, "window_records",
       [](size_t n) {
         return run_one("{}\n",
                        {.stages = {fmt::format("type: deduplicate\nwindow_records: {}", n)}});
       }},
      {"LookBackRows", 10'000'000, 10'000'001, "look_back_rows",
       [](size_t n) {
         return validate(Route{.source = fmt::format("type: database_query\nurl: sqlite:a.db\n"
                                                     "table: t\ncursor: [id]\nlook_back: 5\n"
                                                     "look_back_rows: {}",
                                                     n)}
                             .yaml());
       }},
      {"MaxRows", 1'000'000, 1'000'001, "max_rows",
       [](size_t n) { return with_query(fmt::format("max_rows: {}", n)); }},
      {"QueryTime", 300, 301, "time_limit",
       [](size_t n) { return with_query(fmt::format("time_limit: {}s", n)); }},
      {"KeepSamples", 100, 101, "keep_samples",
       [](size_t n) {
         return validate(Chain{
             .rest = fmt::format("rules: {{r: {{condition: '${{true}}', keep_samples: {}}}}}", n)}
                             .yaml());
       }},
      {"TopicName", 249, 250, "249",
       [](size_t n) {
         return validate(Route{.sink = "type: kafka_producer\nbrokers: unused.invalid:9092\n"
                                       "topic: " +
                                       std::string(n, 't')}
                             .yaml());
       }},
      {"DatePattern", 1000, 1001, "at most 1000 bytes",
       [](size_t n) {
         const std::string call = "${time:extractStringFromDate(time:now(), '%s')}";
         return Command{
             {"eval", std::string(call).replace(call.find("%s"), 2, n, '-')}, {}, "\"--"};
       }},
  };
}

std::vector<CommandLimit> record_limits() {
  return {
      {"BytesOfJson", 4'000'000, 4'000'001, "max_record_bytes",
       [](size_t n) { return run_one(padded(R"({"v":")", n, "\"}") + '\n'); }},
      {"BytesOfCsv", 4'000'000, 4'000'001, "max_record_bytes",
       [](size_t n) { return run_one("a,b\n" + padded("1,", n), {.source = "format: csv"}); }},
      {"BytesOfText", 4'000'000, 4'000'001, "max_record_bytes",
       [](size_t n) { return run_one(padded("", n), {.source = "format: text"}); }},
      {"NestingOfJson", 128, 129, "more than 128 levels",
       [](size_t n) { return run_one(R"({"v":)" + nested(n - 1) + "}\n"); }},
      {"NestingOfXml", 128, 129, "more than 128 levels",
       [](size_t n) {
         return run_one(fmt::format("<x><r>{}{}</r></x>\n", listed(n - 1, "<a b='1'>", ""),
                                    listed(n - 1, "</a>", "")),
                        {.source = "format: xml"});
       }},
      {"CsvColumns", 100'000, 100'001, "more than 100000 columns",
       [](size_t n) {
         return run_one(listed(n, "c{}") + '\n' + listed(n, "{}") + '\n',
                        {.source = "format: csv"});
       }},
      {"W3cFields", 10'000, 10'001, "1 to 10000 names",
       [](size_t n) {
         return run_one("#Fields: " + listed(n, "c{}", " ") + '\n' + listed(n, "{}", " ") + '\n',
                        {.source = "format: w3c_log"});
       }},
      {"FixedWidth", 1'000'000, 1'000'001, "add up to more than 1000000",
       [](size_t n) {
         return run_one(
             padded("", n + 1),
             {.source = fmt::format("format: {{type: fixed_width, columns: {{a: {}}}}}", n)});
       }},
      {"XmlName", 1024, 1025, "a name is too long",
       [](size_t n) {
         return run_one(fmt::format("<{0}><r><v>1</v></r></{0}>\n", std::string(n, 'a')),
                        {.source = "format: xml"});
       }},
      {"DigitsBeforeThePoint", 1000, 1001, "1000 digits",
       [](size_t n) { return sum_of(std::string(n, '7')); }},
      {"DigitsAfterThePoint", 1000, 1001, "1000 digits",
       [](size_t n) { return sum_of("0." + std::string(n, '7')); }},
      {"FolderName", 255, 256, "longer than 255 bytes",
       [](size_t n) {
         return run_one(json_line(std::string(n, 'x')), {.sink = "path: out/${record.v}"});
       }},
      {"FolderPath", 2048, 2049, "its path than 2048",
       [](size_t n) {
         const std::string folders = listed(20, std::string(99, 'x'), "/");
         return run_one(json_line(std::string(n - folders.size() - 1, 'x')),
                        {.sink = "path: out/${record.v}/" + folders});
       }},
      {"CreatedColumns", 1000, 1001, "no column is added beyond 1000",
       [](size_t n) { return create_table(listed(n, R"("c{}":1)")); }},
      {"ColumnName", 1024, 1025, "at most 1024 bytes",
       [](size_t n) { return create_table(R"("a":1,)" + padded("\"", n + 4, "\":1")); }},
      // A row takes a few bytes more than its text.
      {"BytesOfALookup", 15'999'900, 16'000'001, "larger than 16 MB",
       [](size_t n) {
         const std::string stage = "type: database_lookup\nurl: sqlite:a.db\nquery: ";
         return with_file(run_one("{}\n", {.stages = {stage + long_text_query(n)}}), "a.db", "");
       }},
  };
}

class CommandLimits : public ::testing::TestWithParam<CommandLimit> {
 protected:
  static Exit carry_out(const Command& command) {
    const TempFolder folder;
    for (const auto& [name, text] : command.files) write_text(folder / name, text);
    Strings words{HEADRACE_BINARY};
    if (kCommandMemory != RLIM_INFINITY)
      words.insert(words.begin(), {"prlimit", fmt::format("--data={}", kCommandMemory)});
    words.append_range(command.arguments);
    ChildProcess child(words, folder.path());
    return {child.wait(), child.out(), child.err()};
  }
};

TEST_P(CommandLimits, Hold) {
  const CommandLimit& limit = GetParam();
  const Command within = limit.attempt(limit.works);
  const Exit accepted = carry_out(within);
  EXPECT_EQ(accepted.code, within.code) << accepted.err;
  EXPECT_THAT(accepted.out + accepted.err, HasSubstr(within.success));

  const Exit refused = carry_out(limit.attempt(limit.refused));
  EXPECT_THAT(refused.code, AnyOf(1, 2));
  EXPECT_THAT(refused.out + refused.err, HasSubstr(limit.refusal));
  EXPECT_THAT(refused.out + refused.err, Not(HasSubstr(within.success)));
}

INSTANTIATE_TEST_SUITE_P(File, CommandLimits, ::testing::ValuesIn(file_limits()));
INSTANTIATE_TEST_SUITE_P(Setting, CommandLimits, ::testing::ValuesIn(setting_limits()));
INSTANTIATE_TEST_SUITE_P(Record, CommandLimits, ::testing::ValuesIn(record_limits()));

// The daemon

class ApiLimits;
// Gives the status and the message, as `attempt` does.
using ApiLimit = Limit<std::string(ApiLimits&, size_t)>;

class ApiLimits : public DaemonTest, public ::testing::WithParamInterface<ApiLimit> {
 public:
  static Json session(const std::string& text = "{}") {
    return {{"source", Chain{}.yaml()}, {"text", text}, {"name", "p"}, {"records", 2000}};
  }

  std::string open(const Json& request) { return attempt("POST", kPreviews, request); }

  // Not through the client, which gives up when a refusal comes before it has sent all.
  std::string open_with_bytes(size_t size) {
    const std::string request = fmt::format(
        "POST {} HTTP/1.1\r\nAuthorization: Bearer {}\r\nConnection: close\r\n"
        "Content-Length: {}\r\n\r\n{}",
        kPreviews, endpoint.token, size,
        dump(session(std::string(size - dump(session("")).size(), ' '))));
    const Descriptor socket = connect_to(endpoint.url);
    ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
    std::string start(std::string_view("HTTP/1.1 200").size(), ' ');
    ::recv(socket.get(), start.data(), start.size(), MSG_WAITALL);
    return start.substr(start.find(' ') + 1);
  }

  std::string open_with_edit(const std::string& value) {
    Json request = session();
    request["edits"] = Json::parse(R"([{"row": 0, "value": )" + value + "}]");
    return open(request);
  }

  std::string open_until(size_t count) {
    std::string answer;
    for (; sessions_ < count; ++sessions_) answer = open(session());
    return answer;
  }

  std::string save_case(const std::string& name, size_t rows) {
    define(Chain{}.yaml());
    const std::string id = post(kPreviews, session(numbered(0, 2000))).at("id");
    return attempt("POST", fmt::format("{}/{}/cases", kPreviews, id),
                   {{"name", name}, {"rows", Json::parse('[' + listed(rows, "{}") + ']')}});
  }

  std::string page(size_t rows) {
    const std::string id = post(kPreviews, session()).at("id");
    return attempt("GET", fmt::format("{}/{}/stages/sink?limit={}", kPreviews, id, rows));
  }

  std::string sample(const std::string& arguments) {
    define(Chain{}.yaml());
    post("p/start");
    await("state", "running");
    auto answer = std::async(std::launch::async,
                             [&] { return attempt("GET", "p/links/source/sample?" + arguments); });
    for (int file = 0; answer.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready;)
      drop(fmt::format("{}-{}", arguments, ++file), numbered(0, 1000));
    return answer.get();
  }

  std::string save_source(const std::string& name, const std::string& source) {
    return attempt("PUT", name + "/source", {{"source", source}});
  }

  std::string query(const std::string& sql) {
    write_text(folder / "a.db", "");
    define(Chain{}.yaml() + "\nqueries:\n  q:\n    url: sqlite:a.db\n    sql: " + sql);
    return attempt("GET", "p/queries/q");
  }

 private:
  static constexpr const char* kPreviews = "/api/v1/previews";
  size_t sessions_ = 0;
};

std::vector<ApiLimit> api_limits() {
  return {
      {"BytesOfABody", 16'000'000, 16'000'001, "413",
       [](ApiLimits& api, size_t n) { return api.open_with_bytes(n); }},
      {"KeysOfABody", 20'000, 20'001, "413 the body nests over 128 deep, or has over 20000 keys",
       [](ApiLimits& api, size_t n) {
         return api.open_with_edit('[' + listed(n - 7, R"({{"k":{}}})") + ']');
       }},
      {"NestingOfABody", 128, 129, "413 the body nests over 128 deep",
       [](ApiLimits& api, size_t n) { return api.open_with_edit(nested(n - 3)); }},
      {"Name", 60, 61, "400 a pipeline's name is up to 60",
       [](ApiLimits& api, size_t n) { return api.save_source(std::string(n, 'p'), "#"); }},
      {"BytesOfAPipeline", 4'000'000, 4'000'001, "413 a pipeline is at most 4000000 bytes",
       [](ApiLimits& api, size_t n) { return api.save_source(std::to_string(n), padded("#", n)); }},
      {"PreviewSessions", 16, 17, "429 there are already 16",
       [](ApiLimits& api, size_t n) { return api.open_until(n); }},
      {"RowsOfAPage", 1000, 1001, "400 `limit` is a whole number from 0 to 1000",
       [](ApiLimits& api, size_t n) { return api.page(n); }},
      {"RecordsOfASample", 1000, 1001, "400 `limit` is a whole number from 0 to 1000",
       [](ApiLimits& api, size_t n) { return api.sample(fmt::format("limit={}", n)); }},
      {"WaitForASample", 60'000, 60'001, "400 `wait` is a whole number from 0 to 60000",
       [](ApiLimits& api, size_t n) { return api.sample(fmt::format("wait={}", n)); }},
      {"RecordsOfAPreview", 100'000, 100'001, "400 `records` is from 1 to 100000",
       [](ApiLimits& api, size_t n) {
         Json request = ApiLimits::session(listed(n, "{}", "\n"));
         request["records"] = n;
         return api.open(request);
       }},
      {"NameOfACase", 200, 201, "400 a case's name has 1 to 200 bytes",
       [](ApiLimits& api, size_t n) { return api.save_case(std::string(n, 'c'), 1); }},
      {"RowsOfACase", 1000, 1001, "400 `rows` is a list of up to 1000",
       [](ApiLimits& api, size_t n) { return api.save_case("c", n); }},
      {"RowsOfAQuery", 10'000, 10'001,
       "422 the query has no answer: the result has over 10000 rows",
       [](ApiLimits& api, size_t n) {
         return api.query(fmt::format(
             "WITH t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t LIMIT {}) SELECT n FROM t", n));
       }},
      {"BytesOfAQuery", 15'999'900, 16'000'001,
       "422 the query has no answer: the result has over 16000000 bytes",
       [](ApiLimits& api, size_t n) { return api.query(long_text_query(n)); }},
  };
}

TEST_P(ApiLimits, Hold) {
  if (kDaemonMemory == RLIM_INFINITY && GetParam().works > 10'000)
    GTEST_SKIP() << "under a sanitizer, so much input runs into the limits on time";
  launch();
  if (const rlimit cap{kDaemonMemory, kDaemonMemory}; kDaemonMemory != RLIM_INFINITY) {
    ASSERT_EQ(::prlimit(server->id(), RLIMIT_DATA, &cap, nullptr), 0);
  }
  const ApiLimit& limit = GetParam();
  EXPECT_EQ(limit.attempt(*this, limit.works), "200");
  EXPECT_THAT(limit.attempt(*this, limit.refused), StartsWith(limit.refusal));
}

INSTANTIATE_TEST_SUITE_P(Daemon, ApiLimits, ::testing::ValuesIn(api_limits()));

}  // namespace
}  // namespace headrace::test
