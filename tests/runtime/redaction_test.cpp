// A value that the pipeline masks shows nowhere but in the input and the spool of originals.
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

const std::string kCard = "4111222233334444";
const std::string kMasker = "type: field_masker\nmasks: [{fields: [/card]}]";

std::string script(const std::string& body, const std::string& settings = "") {
  return "type: python\nscript: |\n  for record in records:\n    v = record.value\n" +
         indented(body, 4) + settings;
}

class RedactionTest : public PipelineTest {
 protected:
  RedactionTest() { put("a", "id,Card,note\n1," + kCard + ",paid with " + kCard + "\n"); }

  // All that a preview and a run print, and the error files.
  std::string shown(const Strings& stages, const std::string& rules = "",
                    const std::string& format = "csv") {
    Chain chain{.source = "format: " + format, .stages = stages};
    chain.rest += "\n" + rules;
    save(chain.yaml());
    std::string all;
    for (const Strings& command : {Strings{"preview", "pipeline.yaml"},
                                   {"preview", "pipeline.yaml", "--json"},
                                   {"run", "pipeline.yaml", "--json", "--fresh"}}) {
      const Exit exit = headrace(command);
      EXPECT_NE(exit.code, 2) << exit.err;
      all += exit.out + exit.err;
    }
    return all + published_text(folder / "errors");
  }

  static auto hides(const std::string& value) {
    return ::testing::AllOf(Not(HasSubstr(value)), HasSubstr("[hidden]"));
  }
};

TEST_F(RedactionTest, ErrorRecordsHideByFieldAndByValue) {
  EXPECT_THAT(shown({script("error.write(record, 'bad card ' + v['card'])"), kMasker}),
              hides(kCard));
  EXPECT_EQ(errors("record"),
            Strings{R"({"id":"1","Card":"[hidden]","note":"paid with [hidden]"})"});
  EXPECT_EQ(errors("message"), Strings{"bad card [hidden]"});
  EXPECT_THAT(published_text(folder / ".headrace/pipeline/originals"), HasSubstr("1," + kCard));
}

TEST_F(RedactionTest, ACopyStaysHiddenAfterTheMasker) {
  EXPECT_THAT(shown({kMasker, "type: filter\ncondition: ${record.note * 2 > 1}"}), hides(kCard));
  EXPECT_EQ(errors("record"),
            Strings{R"({"id":"1","Card":"xxxxxxxxxxxxxxxx","note":"paid with [hidden]"})"});
}

TEST_F(RedactionTest, ARowThatDidNotParseIsWithheld) {
  put("a", "id,card\n1,2," + kCard + "\n\"" + kCard + "\n");
  EXPECT_THAT(shown({kMasker}), Not(HasSubstr(kCard)));
  EXPECT_EQ(errors("record"), (Strings{"null", "null"}));
  EXPECT_EQ(errors("position")[0], R"({"line":2,"offset":8})");
}

TEST_F(RedactionTest, AFieldThatIsCopiedIntoAMaskedOneIsHiddenToo) {
  put("a", "id,raw\n1," + kCard + "\n");
  EXPECT_THAT(
      shown({"type: expression\nrequired_fields: /x\nfields: {/card: '${record.raw}'}", kMasker}),
      hides(kCard));
}

TEST_F(RedactionTest, LogsAndExceptionsHideIt) {
  EXPECT_THAT(shown({script("print(record)\nlog.error(v['card'])\n{}[v['card']]"), kMasker}),
              hides(kCard));
}

TEST_F(RedactionTest, AValueIsHiddenHoweverItIsQuotedOrCased) {
  put("a", "id,card\n1,\"Baker Street\nO'Brien \"\"Flat\"\"\\Upstairs\"\n");
  const std::string all =
      shown({script("print(v['card'])\nlog.info(v['card'].upper())\nint(v['card'])"), kMasker});
  for (const char* part : {"Baker", "BAKER", "Brien", "Upstairs"}) EXPECT_THAT(all, hides(part));
}

TEST_F(RedactionTest, AValueIsHiddenAsAKey) {
  put("a", R"({"card":")" + kCard + R"(","totals":{")" + kCard + R"(":1}})");
  EXPECT_THAT(shown({kMasker + "\nrequired_fields: /x"}, "", "json"), hides(kCard));
}

TEST_F(RedactionTest, AlertsAndSamplesHideIt) {
  EXPECT_THAT(shown({kMasker}, R"(rules:
  seen: {link: source, condition: 'true', alert: 'card ${str:substring(record.card, 0, 12)}'}
  fails: {link: source, condition: '${record.note * 2 > 1}'})"),
              hides(kCard.substr(0, 12)));
}

TEST_F(RedactionTest, TheReasonForAStopHidesIt) {
  EXPECT_THAT(shown({script("error.write(record, v['card'])", "on_error: stop"), kMasker}),
              hides(kCard));
}

TEST_F(RedactionTest, APreviewRevealsOnlyOnRequest) {
  EXPECT_THAT(shown({kMasker}), hides(kCard));
  EXPECT_THAT(headrace({"preview", "pipeline.yaml", "--reveal"}).out, HasSubstr(kCard));
}

TEST_F(RedactionTest, ASecretFromTheEnvironmentIsPrintedNowhere) {
  save(Chain{.source = "format: csv",
             .stages = {"type: expression\nfields:\n  /key: ${env:get('KEY')}",
                        script("print(v['key'])\nint(v['key'])")}}
           .yaml());
  for (const char* command : {"preview", "run"}) {
    const Exit exit = run_headrace({command, "pipeline.yaml"}, folder.path(), {"KEY=made-up-key"});
    EXPECT_THAT(exit.out + exit.err + published_text(folder / "errors"), hides("made-up-key"));
  }
}

TEST_F(RedactionTest, AWithheldRowShowsInNoMessage) {
  put("a", "id,number\n1," + kCard + "x\n");
  run({.source = "format: csv",
       .stages = {"type: type_converter\nfields: {/number: integer}", kMasker}});
  EXPECT_EQ(errors("code"), Strings{"CONVERSION"});
  EXPECT_THAT(published_text(folder / "errors"), hides(kCard));
}

}  // namespace
}  // namespace headrace::test
