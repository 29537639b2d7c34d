#include <fmt/format.h>

#include <future>

#include "tests/daemon/daemon_test.h"

namespace headrace::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::StartsWith;

constexpr const char* kDoubling = "type: expression\nfields:\n  /twice: ${record.n * 2}";
constexpr const char* kPreviews = "/api/v1/previews";

class PreviewSession : public DaemonTest {
 protected:
  Json open(const Chain& chain, Json request = Json::object()) {
    if (!server) launch();
    request["source"] = chain.yaml();
    const Json opened = post(kPreviews, request);
    session = fmt::format("{}/{}", kPreviews, opened.value("id", ""));
    return opened;
  }
  Json update(const Json& request) { return call("PUT", session, request); }
  Json page(const std::string& stage) { return get(session + "/stages/" + stage); }
  static Json running(const std::string& body) {
    return {{"source", prompt_chain({script(body)}).yaml()}};
  }

  std::string session;
};

TEST_F(PreviewSession, ShowsEachStageInPagesAndWritesNothing) {
  drop("a", numbered(0, 50));
  Chain chain =
      prompt_chain({kDoubling, script("if record.value['n'] == 7: raise ValueError('seven')")});
  chain.source += "\nafter_read: delete";
  const Json opened = open(chain, {{"records", 20}});
  EXPECT_EQ(opened["rows"], 20);
  EXPECT_EQ(opened["stages"]["s2"], (Json{{"in", 20}, {"out", 19}, {"errors", 1}, {"dropped", 0}}));
  EXPECT_EQ(opened["links"]["s1"]["fields"][1]["path"], "/twice");
  EXPECT_EQ(opened["links"]["s1"]["fields"][1]["type"], "integer");

  Json rows = page("s1?offset=18&limit=5");
  EXPECT_EQ(rows["total"], 20);
  ASSERT_EQ(rows["rows"].size(), 2);
  EXPECT_EQ(rows["rows"][0]["inputs"][0], (Json{{"n", 18}}));
  EXPECT_EQ(rows["rows"][0]["outputs"][0]["record"]["twice"], 36);
  EXPECT_EQ(rows["rows"][0]["outputs"][0]["changes"], (Json{{"/twice", "added"}}));
  EXPECT_EQ(rows["rows"][0]["route"], (Json{"source", "s1", "s2"}));
  rows = page("s2?rejected=true");
  EXPECT_EQ(rows["rows"][0]["row"], 7);
  EXPECT_THAT(dump(rows["rows"][0]["errors"]), HasSubstr("seven"));
  EXPECT_EQ(page("s1?offset=99")["rows"], Json::array());
  EXPECT_THAT(attempt("GET", session + "/stages/s9"), StartsWith("404"));

  call("DELETE", session);
  EXPECT_THAT(attempt("PUT", session), StartsWith("404"));
  EXPECT_TRUE(exists(folder / "in/a"));
  for (const char* name : {"out", "errors", ".headrace", "state/preview"})
    EXPECT_FALSE(exists(folder / name)) << name;
}

TEST_F(PreviewSession, RunsAgainOnThePinnedSample) {
  const auto first_output = [&] { return page("s1")["rows"][0]["outputs"][0]["record"]; };
  drop("a", numbered(1, 4));
  open(prompt_chain());
  drop("a", numbered(10, 12));
  EXPECT_EQ(update({{"source", prompt_chain({kDoubling}).yaml()}})["rows"], 3);
  EXPECT_EQ(first_output()["twice"], 2);
  update({{"edits", {{{"row", 0}, {"path", "/n"}, {"value", 21}}}}});
  EXPECT_EQ(first_output()["twice"], 42);
  update({{"edits", {{{"row", 0}, {"path", "/n"}, {"json", "22"}}}}});
  EXPECT_EQ(first_output()["twice"], 44);
  EXPECT_EQ(update({{"edits", Json::array()}, {"resample", true}})["rows"], 2);
  EXPECT_EQ(first_output()["twice"], 20);
  EXPECT_EQ(update({{"text", numbered(50, 54)}})["rows"], 4);
  EXPECT_EQ(first_output()["twice"], 100);

  EXPECT_THAT(attempt("PUT", session, {{"records", 100'001}}), StartsWith("400"));
  EXPECT_THAT(attempt("PUT", session, {{"edits", {{{"row", -1}, {"value", 1}}}}}),
              StartsWith("400"));
  EXPECT_EQ(update({{"records", 100'000}, {"text", numbered(0, 100'001)}})["rows"], 100'000);
}

TEST_F(PreviewSession, TakesAHalfBuiltPipeline) {
  drop("a", numbered(0, 3));
  const Json opened = open(prompt_chain({kDoubling, "type: filter"}));
  EXPECT_EQ(opened["valid"], false);
  EXPECT_EQ(opened["stages"]["s1"]["out"], 3);
  EXPECT_EQ(opened["stages"]["sink"]["in"], 0);

  const char* const tangled =
      "stages: {a: {type: directory, path: in, format: json}, b: {inputs: [a]}, c: {type: "
      "filter, inputs: [c, z]}}\nrules: {r: {link: z}, d: {type: drift, link: b}}";
  for (const char* source :
       {"", "[", "version: 1", "stages: {a: 1}", "stages: {a: {type: nothing}}",
        "stages: {a: {type: directory}}", "stages: {a: {type: directory, format: xml}}",
        "stages: {a: {type: directory, format: {type: csv, delimiter: abc}}}",
        "stages: {a: {type: trash, inputs: [a]}}", tangled}) {
    for (const Json& text : {Json(), Json("{}\n")}) {
      SCOPED_TRACE(source);
      EXPECT_EQ(attempt("PUT", session, {{"source", source}, {"text", text}}), "200");
      EXPECT_THAT(attempt("GET", session + "/stages/a"), Not(StartsWith("5")));
    }
  }
}

TEST_F(PreviewSession, RevealsMaskedValuesOnRequest) {
  open(prompt_chain({"type: expression\nfields:\n  /key: ${env:get('TEST_SECRET')}",
                     "type: field_masker\nmasks: [{fields: [/card]}]"}),
       {{"text", R"({"card": "4111222233334444"})"}});
  EXPECT_THAT(dump(page("s1")), Not(ContainsRegex(std::string("41112222|") + kSecret)));
  update({{"reveal", true}});
  EXPECT_THAT(dump(page("s1")), HasSubstr("4111222233334444"));
}

TEST_F(PreviewSession, CancelsTheOlderRequest) {
  open(prompt_chain(), {{"text", numbered(0, 3)}});
  // The second script cannot be interrupted, and takes its process with it.
  for (const std::string wait :
       {"", "import signal; signal.pthread_sigmask(0, [signal.SIGUSR2]); "}) {
    fs::remove(folder / "begun");
    auto older = std::async(std::launch::async, [&] {
      return attempt("PUT", session, running(wait + "open('begun', 'w'); time.sleep(100)"));
    });
    ASSERT_TRUE(wait_until([&] { return exists(folder / "begun"); }));
    EXPECT_EQ(update(running("pass"))["stages"]["s1"]["out"], 3);
    EXPECT_THAT(older.get(), StartsWith("409"));
  }
}

TEST_F(PreviewSession, SurvivesItsTimeLimitAndACrash) {
  launch({"--preview-time", "3"});
  open(prompt_chain(), {{"text", numbered(0, 3)}});
  EXPECT_THAT(attempt("PUT", session, running("time.sleep(100)")),
              ContainsRegex("^504.*time limit"));
  EXPECT_EQ(update({{"source", prompt_chain().yaml()}})["rows"], 3);
  EXPECT_THAT(attempt("PUT", session, running("os._exit(3)")), ContainsRegex("^503.*code 3"));
  EXPECT_EQ(update({{"source", prompt_chain().yaml()}})["rows"], 3);
}

TEST_F(PreviewSession, HasAMemoryLimit) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's shadow memory rules out the limit";
#endif
  launch({"--preview-memory", "300"});
  open(prompt_chain(), {{"text", numbered(0, 1)}});
  const Json greedy = update(running("bytes(400_000_000)"));
  EXPECT_THAT(dump(greedy.contains("failure") ? greedy : page("s1")), ContainsRegex("[Mm]emory"));
  EXPECT_EQ(update(running("bytes(4_000_000)"))["stages"]["s1"]["out"], 1);
}

TEST_F(PreviewSession, Expires) {
  launch({"--preview-expiry", "1"});
  const Json opened = open(prompt_chain({script("log.info('{}', os.getpid())")}), {{"text", "{}"}});
  const pid_t worker = std::stoi(opened.at("log").at(0).value("message", ""));
  EXPECT_TRUE(wait_until([&] { return is_gone(worker); }));
  EXPECT_THAT(attempt("PUT", session), ContainsRegex("^404.*expired"));
}

}  // namespace
}  // namespace headrace::test
