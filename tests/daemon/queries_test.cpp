// Published queries over HTTP.
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <array>

#include "tests/daemon/daemon_test.h"
#include "tests/support/sql_client.h"

namespace headrace::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::StartsWith;

constexpr const char* kQueries = R"(queries:
  by_zip:
    description: <b>Who</b> lives there
    url: sqlite:t.db
    sql: SELECT name FROM t WHERE zip = :zip
  crowded:
    url: sqlite:t.db
    sql: SELECT zip FROM t GROUP BY zip HAVING count(*) >= :least
    types: {least: integer}
    max_rows: 1
  secretive:
    url: sqlite:t.db
    sql: SELECT name = '${env:get("TEST_SECRET")}' FROM t
  broken:
    url: sqlite:t.db
    sql: SELECT private_column FROM t
)";

class PublishedQueries : public DaemonTest {
 protected:
  PublishedQueries() {
    SqlClient::connect("sqlite:" + (folder / "t.db").native())
        ->run(
            "CREATE TABLE t (name text, zip text); INSERT INTO t VALUES "
            "('<script>', '00501'), ('=1+1', '00501'), ('odd', 'a=b &')");
    define(prompt_chain({}, kQueries).yaml());
    launch();
    full_token = std::exchange(endpoint.token, read_text(folder / "state/read_token"));
  }

  // The whole response, with its headers.
  std::string browse(const std::string& path, const std::string& password) {
    const Descriptor socket = connect_to(endpoint.url);
    const std::string request =
        fmt::format("GET {} HTTP/1.1\r\nConnection: close\r\nAuthorization: Basic {}\r\n\r\n", path,
                    absl::Base64Escape("anyone:" + password));
    EXPECT_EQ(::send(socket.get(), request.data(), request.size(), 0), std::ssize(request));
    std::string response;
    std::array<char, 4096> block{};
    for (ssize_t got = 0; (got = ::recv(socket.get(), block.data(), block.size(), 0)) > 0;)
      response.append(block.data(), got);
    return response;
  }
  std::string browse(const std::string& path) { return browse(path, endpoint.token); }
  std::string text_of(const std::string& query) {
    return daemon::Client(endpoint).request("GET", "/api/v1/pipelines/p/queries/" + query);
  }

  std::string full_token;
};

TEST_F(PublishedQueries, AnswerProgramsWithTheReadOnlyToken) {
  EXPECT_EQ(dump(get("p/queries/by_zip?zip=00501")), R"([{"name":"<script>"},{"name":"=1+1"}])");
  EXPECT_EQ(dump(get("p/queries/by_zip?zip=501")), "[]");
  EXPECT_EQ(dump(get("p/queries/by_zip?zip=a=b%20%26")), R"([{"name":"odd"}])");
  EXPECT_EQ(dump(get("p/queries/crowded?least=2")), R"([{"zip":"00501"}])");
  EXPECT_EQ(text_of("by_zip?zip=00501&format=csv"), "name\n<script>\n=1+1\n");
  EXPECT_THAT(text_of("by_zip?zip=00501&format=spreadsheet"), EndsWith("\"'=1+1\"\r\n"));

  EXPECT_EQ(dump(get("p/queries")[1]["parameters"]), R"([{"name":"least","type":"integer"}])");
  const Json described =
      get("/api/v1/openapi.json")["paths"]["/api/v1/pipelines/p/queries/by_zip"]["get"];
  EXPECT_EQ(described.at("parameters")[0].at("name"), "zip");
  EXPECT_EQ(described.at("parameters")[0].at("required"), true);
}

TEST_F(PublishedQueries, SayWhatIsWrongAndNothingOfTheSql) {
  for (const auto& [query, refusal] : std::map<std::string, std::string>{
           {"by_zip", "400 `zip` is required"},
           {"by_zip?zipp=1", "400 this request has no `zipp`. Did you mean 'zip'?"},
           {"by_zip?zip=1&zip=2", "400 `zip` is given more than once"},
           {"by_zip?zip=%FF", "400 `zip` is text in UTF-8"},
           {"by_zip?zip=1&format=xml", "400 `format` is json"},
           {"crowded?least=1.5", "400 `least` is a whole number"},
           {"crowded?least=1", "422 the query has no answer: the result has over 1 rows"},
           {"absent", "404 the pipeline has no query 'absent'"},
           {"broken", "500 the query has no answer: the database refuses its SQL"}}) {
    EXPECT_THAT(attempt("GET", "p/queries/" + query),
                AllOf(StartsWith(refusal), Not(HasSubstr("private_column"))));
  }
  EXPECT_THAT(text_of("secretive"), AllOf(HasSubstr("[hidden]"), Not(HasSubstr(kSecret))));
  endpoint.token = full_token;
  EXPECT_THAT(dump(get("p/logs")), HasSubstr("no such column: private_column"));
}

TEST_F(PublishedQueries, HaveFormsInWhichTextStaysText) {
  EXPECT_THAT(browse("/queries"), HasSubstr(R"(href="queries/p/by_zip")"));
  EXPECT_THAT(browse("/queries/p/by_zip"),
              AllOf(HasSubstr("Content-Security-Policy: default-src 'none';"),
                    HasSubstr("&lt;b&gt;Who"), Not(HasSubstr("<table>"))));
  EXPECT_THAT(browse("/queries/p/by_zip?zip=00501"),
              AllOf(HasSubstr("<td>&lt;script&gt;</td>"), Not(HasSubstr("<script"))));
  EXPECT_THAT(browse("/queries/p/by_zip?zip=%22%3E"), HasSubstr(R"(value="&quot;&gt;")"));
  EXPECT_THAT(browse("/queries/p/by_zip?%3Ci%3E=1"),
              AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("no `&lt;i&gt;`")));
  EXPECT_THAT(browse("/queries/p/by_zip?zip=00501&format=spreadsheet"),
              HasSubstr(R"(attachment; filename="by_zip.csv")"));
}

TEST_F(PublishedQueries, ABrowsersPasswordOpensOnlyThePages) {
  EXPECT_THAT(browse("/queries/p/by_zip", "wrong"),
              AllOf(StartsWith("HTTP/1.1 401"), HasSubstr("WWW-Authenticate: Basic")));
  EXPECT_THAT(browse("/queries/p/by_zip", full_token), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(browse("/api/v1/pipelines/p/source", full_token), StartsWith("HTTP/1.1 401"));
}

TEST_F(PublishedQueries, FollowTheFileAndTheParametersOfTheLastStart) {
  endpoint.token = full_token;
  define(example_pipeline("people"), "people");
  drop("a.dat", fmt::format("{:55}00501{:64}\n", "Ada", ""));
  const std::string lookup = "people/queries/people_by_zip?zip=00501";
  EXPECT_THAT(attempt("GET", lookup), StartsWith("503"));
  EXPECT_FALSE(exists(folder / "people.db"));

  post("people/start", {{"parameters", {{"input", "in"}, {"database", "sqlite:other.db"}}}});
  ASSERT_TRUE(wait_until([&] { return attempt("GET", lookup) == "200"; }));
  post("people/stop");
  EXPECT_EQ(get(lookup).at(0).at("first_name"), "ADA");

  define(example_pipeline("people") + "    max_rows: private\n", "people");
  EXPECT_THAT(attempt("GET", lookup), AllOf(StartsWith("503"), Not(HasSubstr("private"))));
  define(prompt_chain().yaml(), "people");
  EXPECT_THAT(attempt("GET", lookup), StartsWith("404"));
}

}  // namespace
}  // namespace headrace::test
