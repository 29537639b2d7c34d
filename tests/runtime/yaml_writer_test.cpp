#include "runtime/document/yaml_writer.h"

#include <gmock/gmock.h>

#include <random>

namespace headrace::test {
namespace {

using Texts = std::vector<std::string>;

TEST(YamlWriter, EveryTextReadsBack) {
  const Texts parts{"a",    "1",    " ",  "  ", "\n",     "\t",     "\r",     ":",    "#",
                    "'",    "\"",   "\\", "-",  "?",      ",",      "[",      "{",    "}",
                    "${x}", "null", "~",  "é",  "\u0085", "\u2028", "\uFEFF", "\x7F", "\x01",
                    "|",    "---",  "%",  "*",  "😀",     "\u00A0"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (std::size_t left = random() % 6; left > 0; --left) text += parts[random() % parts.size()];
    const std::string yaml =
        YamlWriter(round % 2 == 0 ? YamlWriter::Strings::Text : YamlWriter::Strings::Spelling)
            .block({{"a",
                     {{text, {{"list", Texts{text}}, {"map", {{text, text}}}, {"text", text}}}}}}) +
        '\n';
    std::vector<Diagnostic> problems;
    const Document document(yaml, problems);
    ASSERT_THAT(problems, ::testing::IsEmpty()) << yaml;
    const Node& read = document.root().items.at(0).items.at(0);
    const Node& entry = read.items.at(1).items.at(0);
    ASSERT_THAT((Texts{read.key, read.items[0].items.at(0).text, entry.key, entry.text,
                       read.items.at(2).text}),
                ::testing::Each(text))
        << yaml;
  }
}

TEST(YamlWriter, QuotesTextThatCouldPassForAnotherType) {
  const Json list{"007", "-1.5", "on", "null", 7, "a b", R"(\d, "x")"};
  EXPECT_EQ(YamlWriter(YamlWriter::Strings::Text).flow(list),
            R"(["007", "-1.5", "on", "null", 7, a b, '\d, "x"'])");
  EXPECT_EQ(YamlWriter(YamlWriter::Strings::Spelling).flow(list),
            R"([007, -1.5, on, "null", 7, a b, '\d, "x"'])");
}

}  // namespace
}  // namespace headrace::test
