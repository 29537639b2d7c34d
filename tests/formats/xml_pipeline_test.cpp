#include <fmt/format.h>

#include "tests/support/packing.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

class XmlPipelineTest : public PipelineTest {};

TEST_F(XmlPipelineTest, FollowsTheDeclaredEncoding) {
  const auto document = [](std::string_view declared) {
    return fmt::format("<?xml version='1.0' encoding='{}'?><x><r><n>Zoë €</n></r></x>", declared);
  };
  put("1.xml", encoded(document("windows-1252"), "windows-1252"));
  put("2.xml", encoded(document("UTF-16"), "UTF-16"));
  put("3.xml", encoded(document("UTF-16"), "UTF-16BE"));
  put("4.xml", document("utf-16"));
  put("5.xml", gzipped(encoded(document("ISO-8859-15"), "ISO-8859-15")));
  run({.source = "format: xml"});
  EXPECT_EQ(published_field(folder / "out", "n"), Strings(5, "Zoë €"));
}

TEST_F(XmlPipelineTest, GoesOnInTheMiddleOfADocument) {
  const Chain chain{.source = "format: {type: xml, element: /x/new/r}\nquiet_period: 0s"};
  std::string document = "<x>\n";
  Strings expected;
  for (int n = 0; n < 300; ++n) {
    document += fmt::format("<old><r n='-'/></old><new>\n<r n='{}'/></new>\n", n);
    expected.push_back(std::to_string(n));
  }
  put("a.xml", document + "<new>\n");
  run(chain, {.threads = 2, .chunk_bytes = 100});
  put("a.xml", document + "<new>\n<r n='last'/></new></x>\n");
  EXPECT_EQ(run(chain).counts(), "1 read, 1 written, 0 errors, 0 dropped");
  expected.emplace_back("last");
  EXPECT_EQ(published_field(folder / "out", "@n"), expected);
  EXPECT_EQ(published_field(folder / "errors", "code"), Strings{"INPUT_CUT_SHORT"});
}

TEST_F(XmlPipelineTest, AFileThatAMisspeltElementMissesIsReadOnceThatIsMended) {
  std::string document = "<x>";
  for (int n = 0; n < 3000; ++n) document += "<Order n='1'/>";
  put("a.xml", document + "</x>\n");
  const auto read = [&](const std::string& element) {
    return run({.source = "format: {type: xml, element: " + element +
                          "}\nafter_read: delete\nquiet_period: 0s"},
               {.chunk_bytes = 1000});
  };
  for (int runs = 0; runs < 2; ++runs) EXPECT_EQ(read("order").outcome(), "incomplete");
  EXPECT_EQ(errors("code"), Strings{"FILE_UNREADABLE"});
  EXPECT_EQ(read("Order").counts(), "3000 read, 3000 written, 0 errors, 0 dropped");
  EXPECT_FALSE(fs::exists(folder / "in/a.xml"));
}

TEST_F(XmlPipelineTest, ARepeatedElementIsReplayedOnceItIsAList) {
  put("a.xml", "<x><order><item>1</item><item>2</item></order></x>\n");
  EXPECT_EQ(run({.source = "format: xml"}).counts(), "1 read, 0 written, 1 errors, 0 dropped");
  save(Chain{.source = "format: {type: xml, lists: item}",
             .stages = {"type: filter\ncondition: ${record:attribute('element') == 'order'}"}}
           .yaml());
  headrace({"replay", "pipeline.yaml"});
  EXPECT_EQ(published_field(folder / "out", "item"), Strings{R"(["1","2"])"});
}

TEST_F(XmlPipelineTest, RefusesXPathThatItDoesNotKnow) {
  for (const std::string setting : {"element: //r", "element: 'r[1]'", "lists: a/b"}) {
    EXPECT_EQ(problems_in(Chain{.source = "format: {type: xml, " + setting + "}"}.yaml()).size(), 1)
        << setting;
  }
}

}  // namespace
}  // namespace headrace::test
