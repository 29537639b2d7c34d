#include "expr/regex.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <re2/re2.h>

#include <random>
#include <string>
#include <vector>

#include "expr/regex_jit.h"
#include "expr/regex_subset.h"
#include "record/field_path.h"
#include "record/text.h"

namespace headrace::expr {
namespace {

// Patterns inside the subset and just outside it. A seed costs far less than a generator for each
// choice, and a failure prints the pattern and the text.
class Samples {
 public:
  explicit Samples(std::uint32_t seed) : random_(seed) {}

  std::string pattern(int depth = 2) {
    std::string result;
    for (int count = below(5); count > 0; --count) {
      const int kind = below(20);
      if (kind < 4 && depth > 0) {
        result += pick({"(", "(", "(?:"}) + pattern(depth - 1) + ")";
      } else if (kind < 7) {
        result += pick({"|", "|", "|", "^", "$"});
      } else {
        result += kind < 10 ? character_class()
                            : pick({"a", "a", "b", "1", "é", "😀", ".", ".", "-", "\\d", "\\D",
                                    "\\w", "\\W", "\\n", "\\."});
        result += pick({"", "", "", "", "*", "*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,}",
                        "{0,2}", "{1,3}?"});
      }
      if (below(40) == 0) {
        result +=
            pick({"*", "+", "?", "{,2}", "{01}", "{", "]", "\\s", "\\b", "\\v", "(?i)", "\\pL"});
      }
    }
    return result;
  }

  std::string text() {
    std::string result;
    for (int count = below(9); count > 0; --count) {
      result += pick(
          {"a", "a", "a", "b", "b", "1", "1", "é", "😀", "\n", "\r", "\v", "-", ".", "A", "٣"});
    }
    return result;
  }

 private:
  std::string character_class() {
    std::string result = pick({"[", "[^"});
    for (int count = below(3); count >= 0; --count) {
      result +=
          pick({"a", "b", "a-b", "0-9", "é", "b-é", "\\d", "\\w", "\\n", "-", ".", "\\]", "^"});
    }
    return result + "]";
  }

  int below(int bound) { return static_cast<int>(random_() % bound); }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

  std::mt19937 random_;
};

template <typename Groups>
std::string places(bool matched, const Groups& groups, std::string_view text) {
  if (!matched) return "no match";
  std::string result;
  for (const auto& group : groups) {
    result += group.data() == nullptr ? "none "
                                      : std::to_string(group.data() - text.data()) + "+" +
                                            std::to_string(group.size()) + " ";
  }
  return result;
}

RC_GTEST_PROP(Regex, AgreesWithRe2, ()) {
  Samples samples(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>())));
  for (int round = 0; round < 10; ++round) {
    const std::string pattern = samples.pattern();
    const RE2 re2(pattern, RE2::Quiet);
    if (!re2.ok()) continue;
    const Regex regex(pattern);
    // One more than there are, which must come back as having taken no part.
    std::vector<std::string_view> ours(regex.group_count() + 2);
    std::vector<re2::StringPiece> theirs(ours.size());
    for (int sample = 0; sample < 20; ++sample) {
      const std::string text = samples.text();
      const auto compare = [&](bool matched, std::size_t from, RE2::Anchor anchor) {
        const bool expected = re2.Match(text, from, text.size(), anchor, theirs.data(),
                                        static_cast<int>(theirs.size()));
        if (places(matched, ours, text) == places(expected, theirs, text)) return;
        RC_FAIL(pattern + " on '" + text + "' from " + std::to_string(from) + " gave " +
                places(matched, ours, text) + ", not " + places(expected, theirs, text));
      };
      compare(regex.match_whole(text, ours), 0, RE2::ANCHOR_BOTH);
      for (const std::size_t from : {std::size_t{0}, text::prefix(text, 2).size()}) {
        compare(regex.search(text, from, ours), from, RE2::UNANCHORED);
      }
    }
  }
}

TEST(Regex, TheSubsetIsConservative) {
  for (const char* pattern :
       {"(.*)([0-9]{4})", "(30[0-5]|3[68]).*", R"(^[\w.-]+@(?:é|\.)\d{1,3}?$)"}) {
    EXPECT_TRUE(engines_agree_on(pattern)) << pattern;
  }
  for (const char* pattern : {"(a|)*", "(a)?", "(?i)a", "\\s", "\\v", "\\B", "a{,2}", "a{01}", "^*",
                              "[[:alpha:]]", "[\\d-z]", "[]a]", "(?P<n>a)", "\\Qa\\E"}) {
    EXPECT_FALSE(engines_agree_on(pattern)) << pattern;
  }
}

TEST(Regex, FindsAMatchAfterAlternativesOfUnequalLength) {
  EXPECT_TRUE(Regex("(b|)b+.").search("bb", 0, {}));
}

TEST(Regex, Re2TakesOverWhereTheJitGivesUp) {
  std::string costly;
  for (int i = 0; i < 40; ++i) costly += "(?:a|.)";
  costly += "[bc]|a*";
  EXPECT_EQ(JitRegex(costly, true).match(std::string(60, 'a'), 0, {}), JitRegex::Result::GaveUp);
  EXPECT_TRUE(Regex(costly).match_whole(std::string(60, 'a')));
  EXPECT_FALSE(Regex(".*a.*a.*a.*a.*a.*a.*a.*a[bc]").search(std::string(250, 'a'), 0, {}));
  EXPECT_TRUE(Regex("a*").match_whole(std::string(5000, 'a')));

  std::string many_groups;
  for (int i = 0; i < 50; ++i) many_groups += "(.)";
  const std::string text = std::string(49, 'a') + "z";
  std::vector<std::string_view> groups(51);
  ASSERT_TRUE(Regex(many_groups).match_whole(text, groups));
  EXPECT_EQ(groups[50], "z");
}

TEST(Regex, RefusesWhatRe2DoesAndSingleBytes) {
  for (const char* pattern : {"(?=a)", "(a)\\1", "a++", "[", "a\\C"}) {
    EXPECT_THROW(Regex{pattern}, SyntaxError) << pattern;
  }
  EXPECT_TRUE(Regex(R"(\\C\Q\C\E)").match_whole(R"(\C\C)"));
}

}  // namespace
}  // namespace headrace::expr
