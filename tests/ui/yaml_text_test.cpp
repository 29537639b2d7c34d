#include "ui/model/yaml_text.h"

#include <gtest/gtest.h>

#include <random>

#include "runtime/files/descriptor.h"
#include "ui/model/graph.h"

namespace headrace::ui {
namespace {

std::string with(const std::string& source, const Path& path, const Json& value) {
  Json tree = *parse_tree(source);
  set_at(tree, path, value);
  return rewrite(source, tree);
}

std::string taxi() { return read_file(HEADRACE_SOURCE_DIR "/pipelines/taxi.yaml"); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

void collect_paths(const Json& tree, const Path& path, std::vector<Path>& paths) {
  if (!path.empty()) paths.push_back(path);
  if (!tree.is_structured()) return;
  for (const auto& [key, item] : tree.items()) collect_paths(item, path / key, paths);
}

TEST(YamlText, OneSettingChangesOneLine) {
  const std::string source = taxi();
  EXPECT_EQ(with(source, {"stages", "files", "prefix"}, "x_"),
            replaced(source, "prefix: out_", "prefix: x_"));
  EXPECT_EQ(with(source, {"stages", "hide_card", "masks", "0", "regex"}, "(a)(b)"),
            replaced(source, "(.*)([0-9]{4})", "(a)(b)"));
  EXPECT_EQ(with(source, {"stages", "trips", "format", "type"}, "json"),
            replaced(source, "{type: csv}", "{type: json}"));
  EXPECT_EQ(with(source, {"stages", "files", "prefix"}, nullptr),
            replaced(source, "    prefix: out_\n", ""));
  EXPECT_EQ(with(source, {"errors", "max_records"}, "5"),
            replaced(source, "prefix: err_\n", "prefix: err_\n  max_records: 5\n"));
  const Path script{"stages", "card_type", "script"};
  EXPECT_EQ(with(source, script, replaced(text_at(*parse_tree(source), script), "'JCB'", "'J'")),
            replaced(source, "'JCB'", "'J'"));
}

TEST(YamlText, KeepsCommentsQuotesAndLineEnds) {
  EXPECT_EQ(with("# top\na: 1  # why\n\n# about b\nb: 2\n", {"a"}, "x y"),
            "# top\na: x y  # why\n\n# about b\nb: 2\n");
  EXPECT_EQ(with("a: 'x # y' # z\n", {"a"}, "w"), "a: w # z\n");
  EXPECT_EQ(with("p: {a: \"1\", b: 2}\n", {"p", "b"}, "3"), "p: {a: \"1\", b: 3}\n");
  EXPECT_EQ(with("zip: \"420\"\n", {"zip"}, "421"), "zip: \"421\"\n");
  EXPECT_EQ(with("a: 1\r\nb: 2\r\n", {"c"}, "3"), "a: 1\r\nb: 2\r\nc: 3\r\n");
}

TEST(YamlText, RenamingAStageFollowsItsLinksAndRules) {
  Json tree = *parse_tree(taxi());
  rename_stage(tree, "by_payment", "split");
  std::string expected = taxi();
  while (expected.contains("by_payment")) expected = replaced(expected, "by_payment", "split");
  EXPECT_EQ(rewrite(taxi(), tree), expected);
}

TEST(YamlText, AnEditKeepsThePublishedQueries) {
  const std::string source = read_file(HEADRACE_SOURCE_DIR "/pipelines/people.yaml");
  ASSERT_NE(source.find("\nqueries:"), std::string::npos);
  Json tree = *parse_tree(source);
  rename_stage(tree, "upper_case", "shout");
  EXPECT_EQ(rewrite(source, tree),
            replaced(replaced(source, "upper_case", "shout"), "upper_case", "shout"));
}

TEST(Graph, AChoiceCanGiveAStageOtherOutputs) {
  const Json catalogue = Json::parse(R"({"stages": [{
      "type": "t", "role": "processor", "events": false, "settings": [], "outputs": [""],
      "outputs_when": [{"key": "k", "value": "two", "outputs": ["x", "y"]}]}]})");
  const Graph graph(*parse_tree("stages:\n  a: {type: t}\n  b: {type: t, k: two}\n"), catalogue);
  EXPECT_EQ(graph.find("a")->ports, std::vector<std::string>{"a"});
  EXPECT_EQ(graph.find("b")->ports, (std::vector<std::string>{"b.x", "b.y"}));
}

TEST(YamlText, AnyEditsReadBackAndKeepTheFirstComment) {
  const std::vector<Json> values{nullptr,
                                 "",
                                 "a: b",
                                 "#x",
                                 "null",
                                 "two\nlines\n",
                                 " lead\n  x",
                                 "end\n\n",
                                 "é \"q\"",
                                 "- x",
                                 Json::array({"${a}", "b"}),
                                 Json{{"k", "v"}, {"l", Json::array({Json::object()})}}};
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    std::string source = taxi();
    for (int step = 0; step < 10; ++step) {
      Json tree = *parse_tree(source);
      std::vector<Path> paths;
      collect_paths(tree, {}, paths);
      const Path path = paths[random() % paths.size()];
      set_at(tree, random() % 4 == 0 ? path / "new" : path, values[random() % values.size()]);
      const std::string next = rewrite(source, tree);
      ASSERT_EQ(parse_tree(next), tree) << source;
      ASSERT_TRUE(next.starts_with("# The main job")) << source << dump(tree);
      source = next;
    }
  }
}

}  // namespace
}  // namespace headrace::ui
