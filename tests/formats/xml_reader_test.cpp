#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/json/json_text.h"
#include "formats/xml/xml.h"
#include "tests/support/decoding.h"

namespace headrace::test {
namespace {

using ::testing::HasSubstr;

// The pieces with spaces between them, and ' for ". Small chunks must give the same.
std::string read_xml(std::string_view source, const XmlReadOptions& options = {}) {
  const auto reader = make_xml_reader(options);
  const auto pieces = read_pieces(*reader, source);
  EXPECT_EQ(read_pieces(*reader, source, 1), pieces);
  std::string all = fmt::to_string(fmt::join(pieces, " "));
  std::ranges::replace(all, '"', '\'');
  return all;
}

std::string message_for(std::string_view source) {
  Batch batch;
  make_xml_reader({})->read_all(source, batch);
  return batch.unreadable.at(0).message;
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(XmlReaderTest, EachChildOfTheRootIsARecord) {
  EXPECT_EQ(
      read_xml("\xEF\xBB\xBF<?xml version='1.0'?>\n<!-- <a> -->\n<x>\n <r id='a>b'>\n  <n>007</n>"
               "<e/><m><k u='s'>1</k></m>\n </r>\n <s>text</s><t/>\n</x>\n"),
      "{'@id':'a>b','n':'007','e':'','m':{'k':{'@u':'s','#text':'1'}}} {'#text':'text'} {}");
  EXPECT_EQ(read_xml(""), "");
  EXPECT_EQ(read_xml("<x/>"), "");
}

TEST(XmlReaderTest, ChoosesElementsByNameOrPath) {
  const char* source = "<x>title<r n='1'/><g><r n='2'/></g><h><g><p:r n='3'/></g></h></x>";
  EXPECT_EQ(read_xml(source, {"r"}), "{'@n':'1'} {'@n':'2'} {'@n':'3'}");
  EXPECT_EQ(read_xml(source, {"g/r"}), "{'@n':'2'} {'@n':'3'}");
  EXPECT_EQ(read_xml(source, {"/x/*/r"}), "{'@n':'2'}");
  EXPECT_EQ(read_xml(source, {"p:r"}), "{'@n':'3'}");
  EXPECT_EQ(read_xml("<r><r>1</r></r>\n<r>2</r>", {"r"}), "{'r':'1'} {'#text':'2'}");
}

TEST(XmlReaderTest, RefusesADocumentThatHasOnlyOtherElements) {
  const auto refuses = [](const std::string& element, const std::string& source,
                          const std::string& hint) {
    const auto reader = make_xml_reader({.element = element, .max_record_bytes = 64});
    const auto with_hint = ::testing::ThrowsMessage<FormatError>(
        ::testing::AllOf(HasSubstr("`element: " + element + "` chooses nothing"), HasSubstr(hint)));
    Batch batch;
    EXPECT_THAT([&] { reader->read_all(source, batch); }, with_hint);
    for (const std::size_t chunk : {1, 1000})
      EXPECT_THAT([&] { read_pieces(*reader, source, chunk); }, with_hint);
  };
  const std::string others = repeated("<a/>", 100);
  refuses("order", "<x>" + others + "<Orders><Order/></Orders></x>\n", "mean '/x/Orders/Order'?");
  refuses("/x/ordr", "<x><order/></x>", "mean '/x/order'?");
  refuses("/order", "<x><order/></x>", "mean '/x/order'?");
  refuses("order", "<x><item/></x>", "such as '/x/item'");

  EXPECT_EQ(read_xml("<x>" + others + "</x><x><r/></x>", {.element = "r", .max_record_bytes = 64}),
            "{}");
  EXPECT_EQ(read_xml("<orders count='0'/>", {"order"}), "");
  EXPECT_EQ(read_xml("<x><orders/></x>", {"orders/order"}), "");
}

TEST(XmlReaderTest, AFieldIsAListOnlyOnRequest) {
  const char* source = "<x><r><a>1</a></r><r><a>1</a><b/><a>2</a></r></x>";
  EXPECT_EQ(read_xml(source), "{'a':'1'} !XML_REPEAT");
  EXPECT_THAT(message_for(source), HasSubstr("<a> occurs more than once in its parent; name it"));
  EXPECT_EQ(read_xml(source, {.lists = {"a"}}), "{'a':['1']} {'a':['1','2'],'b':''}");
  EXPECT_EQ(read_xml(source, {.lists = {"*"}}), "{'a':['1']} {'a':['1','2'],'b':['']}");
  EXPECT_EQ(read_xml(source, {.auto_lists = true}), "{'a':'1'} {'a':['1','2'],'b':''}");
}

TEST(XmlReaderTest, MapsKeepTheirShapeOnRequest) {
  EXPECT_EQ(read_xml("<x><r><a>1</a></r><r><a u='m'>2</a></r><r><a/></r></x>", {.maps = {"a"}}),
            "{'a':{'#text':'1'}} {'a':{'@u':'m','#text':'2'}} {'a':{}}");
}

TEST(XmlReaderTest, TextIsKeptAsItStands) {
  EXPECT_EQ(read_xml("<x><r><a> &lt;&#233;<![CDATA[</r>&]]><!-- c -->\r\n</a></r></x>"),
            R"({'a':' <é</r>&\n'})");
  EXPECT_EQ(read_xml("<x><r>one <b>two</b> three</r></x>"), "{'b':'two','#text':'one  three'}");
}

TEST(XmlReaderTest, PrefixesAreDroppedUnlessTheyAreWanted) {
  const char* source =
      "<x xmlns:p='u'><r xmlns='v' p:k='1'><p:a>2</p:a><n xsi:nil='true'/></r></x>";
  EXPECT_EQ(read_xml(source), "{'@k':'1','a':'2','n':null}");
  EXPECT_EQ(read_xml(source, {.keep_prefixes = true}), "{'@p:k':'1','p:a':'2','n':null}");
  EXPECT_THAT(message_for("<x><r p:k='1' k='2'/></x>"), HasSubstr("`keep_prefixes`"));
}

TEST(XmlReaderTest, DeclaredEntitiesAreNeverExpanded) {
  const char* source =
      "<!DOCTYPE x SYSTEM 'x.dtd' [<!-- ' --><!ENTITY a ']><r/>'><!ENTITY b '&a;&a;'>"
      "<!ENTITY f SYSTEM 'secret.txt'>]><x><r>&b;</r><r>&f;</r><r>1</r></x>";
  EXPECT_EQ(read_xml(source), "!XML_SYNTAX !XML_SYNTAX {'#text':'1'}");
  EXPECT_THAT(message_for(source), HasSubstr("is not expanded"));
}

TEST(XmlReaderTest, ABrokenElementCostsOnlyItself) {
  for (const std::string broken :
       {"<r>a & b</r>", "<r>a < b</r>", "<r><a></b></r>", "<r><a></r>", "<r><a/>", "<r k='1></r>",
        "<r k=1/>", "<r k='1' k='2'/>", "<r>\xFF</r>", "</r>", "junk"}) {
    EXPECT_EQ(read_xml("<x><r n='1'/>" + broken + "<r n='2'/></x>"),
              "{'@n':'1'} !XML_SYNTAX {'@n':'2'}")
        << broken;
    EXPECT_EQ(read_xml("<x>" + broken + "</x>"), "!XML_SYNTAX") << broken;
  }
  EXPECT_THAT(message_for("<x><r/><r>\n<a>é & b</a></r></x>"), HasSubstr("line 2, column 7"));
  EXPECT_THAT(message_for("<x><r>\xFC</r></x>"), HasSubstr("`charset`"));
}

TEST(XmlReaderTest, ASourceThatIsCutShortIsAnError) {
  EXPECT_EQ(read_xml("<x><r/>"), "{} !INPUT_CUT_SHORT");
  EXPECT_EQ(read_xml("<x><r/><r><a>1"), "{} !XML_SYNTAX !INPUT_CUT_SHORT");
  EXPECT_EQ(read_xml("<r/><r k='", {"r"}), "{} !XML_SYNTAX");
}

TEST(XmlReaderTest, RefusesWhatIsNotXml) { EXPECT_THROW(read_xml("a,b\n1,2\n"), FormatError); }

TEST(XmlReaderTest, NestingIsLimited) {
  const auto nested = [](int depth) { return repeated("<a>", depth) + repeated("</a>", depth); };
  const auto record = [&](int depth) { return "<x><r>" + nested(depth) + "</r><r/></x>"; };
  EXPECT_THAT(read_xml(record(kMaxDepth - 1)), ::testing::StartsWith("{'a':{"));
  EXPECT_EQ(read_xml(record(kMaxDepth)), "!XML_SYNTAX {}");
  EXPECT_EQ(read_xml("<x>" + nested(kMaxDepth + 1) + "<a/></x>"), "!XML_SYNTAX {}");
  EXPECT_EQ(read_xml(record(100), {.lists = {"a"}}), "!XML_SYNTAX {}");
  EXPECT_EQ(read_xml("<x>" + nested(200) + "<r/></x>", {"r"}), "!XML_SYNTAX {}");
}

TEST(XmlReaderTest, AnOversizedElementIsAnErrorOnItsOwn) {
  const std::string filler(500, 'x');
  for (const std::string& large :
       {"<r>" + filler + "<r/><r>1</r></r>", "<r k='" + filler + ">'/>",
        "<r k='" + filler + "'><r/></r>", "<r><![CDATA[" + repeated("</r><r/>", 50) + "]]></r>",
        "<r>" + repeated("<a>1</a>", 50) + "</r>"}) {
    EXPECT_EQ(read_xml("<x>" + large + "<r n='2'/></x>", {.max_record_bytes = 64}),
              "!RECORD_TOO_LONG {'@n':'2'}")
        << large;
  }
  EXPECT_EQ(read_xml("<x><a>" + filler + "</a><r/></x>", {.element = "r", .max_record_bytes = 64}),
            "{}");
}

TEST(XmlReaderTest, APieceReadsTheSameOnItsOwn) {
  for (const char* element : {"r", "g/r", "/x/*/r"}) {
    const auto reader = make_xml_reader({element});
    Batch batch;
    const auto decoder = reader->read_all("<x><g><r>&</r><r n='1'/></y></g></x>", batch);
    const auto alone = [&](std::uint32_t source) {
      return read_xml(decoder->standalone_of(batch, source), {element});
    };
    EXPECT_EQ(alone(0) + alone(1) + alone(2), "!XML_SYNTAX{'@n':'1'}!XML_SYNTAX");
    Batch again;
    decoder->decode_again(batch, 1, again);
    EXPECT_EQ(to_json(again.records.at(0).root), R"({"@n":"1"})");
  }
}

}  // namespace
}  // namespace headrace::test
