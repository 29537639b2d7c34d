#include <fmt/format.h>

#include "tests/daemon/daemon_test.h"

namespace headrace::test {
namespace {

using ::testing::StartsWith;

class SavedCase : public DaemonTest {
 protected:
  void preview(const Chain& chain, const std::string& text, Json request = Json::object()) {
    define(chain.yaml());
    launch();
    request.update({{"name", "p"}, {"source", chain.yaml()}, {"text", text}});
    cases =
        fmt::format("/api/v1/previews/{}/cases", post("/api/v1/previews", request).value("id", ""));
  }
  std::string saved() const { return read_text(folder / "p.test.yml"); }
  int test() { return headrace({"test", "p.yaml"}).code; }

  std::string cases;
};

TEST_F(SavedCase, PassesUntilThePipelineChanges) {
  Chain chain = prompt_chain(
      {"type: expression\nfields:\n  /more: ${record.n * factor}\n  /at: ${time:now()}\n"
       "  /id: ${uuid:uuid()}"});
  chain.rest += "\nparameters: {factor: 1}";
  preview(
      chain,
      R"({"n": 1, "$x": {"null": "true", "": [1.0, "a\n\u0000: #"]}, "big": 123456789012345678901})"
      "\n{\"n\": \"x\"}\n{broken}\n",
      {{"parameters", {{"factor", 3}}}});
  EXPECT_EQ(post(cases, {{"name", "a: #1"}, {"stages", {"s1"}}}),
            (Json{{"records", 2}, {"made_up", 0}, {"left_out", 1}, {"file", "p.test.yml"}}));
  EXPECT_THAT(saved(), HasSubstr("more: 3, at: {$any: datetime}, id: {$any: text}"));
  EXPECT_EQ(test(), 0);
  EXPECT_EQ(get("/api/v1/pipelines").size(), 1);

  chain.stages = {"type: filter\ncondition: ${true}"};
  define(chain.yaml());
  EXPECT_EQ(test(), 1);
}

TEST_F(SavedCase, IsAddedToWhatTheFileHolds) {
  preview(prompt_chain(), numbered(0, 20));
  const std::string mine =
      "version: 1\ncases:\n    # Mine.\n    mine: {records: [], expect: {sink: []}}";
  write_text(folder / "p.test.yml", mine);
  EXPECT_EQ(post(cases, {{"name", "new"}, {"rows", {17}}})["records"], 1);
  const std::string both = saved();
  EXPECT_THAT(both, StartsWith(mine + "\n    new:\n      records:\n        - {n: 17}\n"));
  EXPECT_EQ(test(), 0);

  EXPECT_THAT(attempt("POST", cases, {{"name", "mine"}}), StartsWith("409"));
  EXPECT_THAT(attempt("POST", cases, {{"name", "far"}, {"rows", {20}}}), StartsWith("422"));
  EXPECT_THAT(attempt("POST", cases, {{"name", "odd"}, {"rows", {-1}}}), StartsWith("400"));
  EXPECT_THAT(attempt("POST", cases, {{"name", "odd"}, {"stages", {"s9"}}}), StartsWith("422"));
  EXPECT_EQ(saved(), both);
}

TEST_F(SavedCase, HoldsMaskedValuesOnlyOnRequestAndSecretsNever) {
  preview(prompt_chain({"type: expression\nfields:\n  /card: ${record.raw}\n"
                        "  /key: ${env:get('TEST_SECRET')}",
                        "type: field_masker\nmasks: [{fields: [/card, /pin]}]"}),
          R"({"raw": "4000-9090-1234", "pin": 990099, "note": "by 4000-9090-1234", "fare": 5,)"
          R"( "by": {"4000-9090-1234": 1}})",
          {{"reveal", true}});
  EXPECT_EQ(post(cases, {{"name", "safe"}, {"stages", {"source", "s1", "s2"}}})["made_up"], 1);
  EXPECT_THAT(saved(), HasSubstr("fare: 5"));
  for (const char* secret : {"9090", "990099", kSecret})
    EXPECT_THAT(saved(), Not(HasSubstr(secret)));

  EXPECT_EQ(post(cases, {{"name", "real"}, {"keep_masked", true}})["made_up"], 0);
  EXPECT_THAT(saved(), HasSubstr("4000-9090-1234"));
  EXPECT_THAT(saved(), Not(HasSubstr(kSecret)));
  EXPECT_EQ(run_headrace({"test", "p.yaml"}, folder.path(), {"TEST_SECRET=another-secret"}).code,
            0);
}

TEST_F(SavedCase, KeepsWhatAServerAnswered) {
  write_text(folder / "empty.db", "");
  preview(
      prompt_chain({"type: database_lookup\nurl: sqlite:empty.db\nparameters:\n  n: ${record.n}\n"
                    "query: SELECT 'Ada' AS name, 'ada@mail.example' AS email WHERE :n = 1",
                    "type: field_masker\nmasks: [{fields: [/email]}]"}),
      numbered(0, 2));
  post(cases, {{"name", "looked up"}});
  EXPECT_THAT(saved(), HasSubstr("{input: 1, error: LOOKUP_MISSING}"));
  EXPECT_THAT(saved(), HasSubstr(R"({input: 2, set: {/name: "Ada", /email: )"));
  EXPECT_THAT(saved(), Not(HasSubstr("mail.example")));
  fs::remove(folder / "empty.db");
  EXPECT_EQ(test(), 0);
}

}  // namespace
}  // namespace headrace::test
