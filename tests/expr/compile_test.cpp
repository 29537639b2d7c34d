#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/expr/evaluate.h"

namespace headrace::expr_test {
namespace {

using Examples = std::initializer_list<std::pair<std::string_view, std::string_view>>;

Scope with_parameters() {
  return {.parameters = {{"limit", Value::integer(3)}, {"region", Value::text("eu")}}};
}

std::string repeat(std::string_view text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string fields_read(const Expression& expression) {
  std::string paths;
  for (const FieldPath& path : expression.fields_read()) paths += "<" + path.text() + ">";
  return paths;
}

TEST(ExpressionCompile, ErrorsHaveASpanAndAHint) {
  for (const auto& [source, expected] : Examples{
           {"${record.a = 1}", "= | unexpected '=' | Write '==' to compare."},
           {"${‘a’}", "‘ | unexpected '‘' | Use straight quotes: ' or \"."},
           {R"(${'\d'})", R"(\d | '\d' is not an escape | Double the backslash: \\d)"},
           {"${'abc}", "' | this quote is never closed | "},
           {"a ${1 + 2", "${ | this '${' is never closed | Expected an operator or '}' next."},
           {"${1 +}", "} | expected a value, not '}' | "},
           {"${true AND false}",
            "AND | expected an operator or '}', not 'AND' | Did you mean 'and'?"},
           {"${str:toupper('a')}",
            "str:toupper | there is no function 'str:toupper' | Did you mean 'str:toUpper'?"},
           {"${string:trim('a')}",
            "string:trim | there is no function 'string:trim' | Did you mean 'str:trim'?"},
           {"${frobnicate()}", "frobnicate | there is no function 'frobnicate' | "},
           {"${str:trim()}",
            "str:trim() | str:trim takes 1 argument, not 0 | Write str:trim(text)."},
           {"${regoin}",
            "regoin | 'regoin' is not a parameter or a constant | Did you mean 'region'?"},
           {"${HOUR}", "HOUR | 'HOUR' is not a parameter or a constant | Did you mean 'HOURS'?"},
           {"${date}",
            "date | 'date' is not a parameter or a constant | Write record.date for a field, or "
            "'date' for text."},
           {"${record:value('a')}", "'a' | 'a' is not a field path | A path starts with '/': /a"},
           {"${false && str:matches(record.a, '(')}",
            "'(' | '(' is not a valid regular expression: missing ) | "},
           {"${2 + 1 % 0}", "1 % 0 | '1' % '0' divides by zero | "},
           {"${record.a}/${'x' * 2}", "'x' * 2 | 'x' is not a number | "},
           {"${1e999}", "1e999 | 1e999 does not fit a double | "},
           {"\xFF", "\xFF | the text is not valid UTF-8 | "},
       }) {
    EXPECT_EQ(refusal(source, with_parameters()), expected);
  }
}

TEST(ExpressionCompile, ScopeDecidesOnRecordAndTime) {
  for (const char* source : {"${record.a}", "${record:id()}", "${record:value('/a')}"}) {
    EXPECT_NE(refusal(source, {.has_record = false}).find("there is no record here"),
              std::string::npos);
  }
  EXPECT_TRUE(refusal("${YYYY()}").starts_with("YYYY() | there is no time here"));
}

TEST(ExpressionCompile, ParametersAreCopiedConstants) {
  std::string region = "eu";
  const Expression path =
      Expression::compile("out/${region}", {.parameters = {{"region", Value::text(region)}}});
  region = "us";
  ASSERT_NE(path.constant(), nullptr);
  EXPECT_EQ(path.constant()->as_text(), "out/eu");
  EXPECT_EQ(evaluate("${record.n > limit}", R"({"n": 4})", with_parameters()), "true");
  EXPECT_EQ(evaluate("${true ? limit:length(null)}", "{}", with_parameters()), "3");
  EXPECT_EQ(evaluate("${false ? limit : str:length('a')}", "{}", with_parameters()), "1");
}

TEST(ExpressionCompile, FoldsWhatIsConstant) {
  EXPECT_EQ(dump(*Expression::compile("${str:splitKV('a=1', '&', '=').a + HOURS}", {}).constant()),
            "3601");
  EXPECT_EQ(Expression::compile("${record.a + 1}", {}).constant(), nullptr);
  EXPECT_EQ(Expression::compile("${ss()}", {.has_time = true}).constant(), nullptr);
  EXPECT_EQ(Expression().constant()->as_text(), "");
}

TEST(ExpressionCompile, AFailingConstantWaitsUntilItIsReached) {
  EXPECT_EQ(evaluate("${record.a && 1 % 0 == 0}", R"({"a": false})"), "false");
  EXPECT_EQ(evaluate("${record.a && 1 % 0 == 0}", R"({"a": true})"),
            "failed: '1' % '0' divides by zero");
}

TEST(ExpressionCompile, ChangingAFoldedListLeavesItAlone) {
  const Expression list = Expression::compile("${str:split('a,b', ',')}", {});
  Memory memory;
  Value result = *list.constant();
  result.own_items(memory)[0] = Value();
  EXPECT_EQ(dump(*list.constant()), R"(["a","b"])");
}

TEST(ExpressionCompile, KnowsWhichFieldsItReads) {
  for (const auto& [source, expected] : Examples{
           {"${record.a.b[0]['km/h']}", "</a/b[0]/'km/h'>"},
           {"${record:exists('/a') && record.a} ${record.b}", "</a></b>"},
           {"${record.a[record.i].b}", "</i></a>"},
           {"${record:value(record.p)}", "</p><>"},
           {"${record:dValue('a')}", "<>"},
           {"${record:attribute('a')}", ""},
       }) {
    const Expression expression = Expression::compile(source, {});
    EXPECT_TRUE(expression.uses_record()) << source;
    EXPECT_EQ(fields_read(expression), expected);
  }
}

TEST(ExpressionCompile, PartsOutliveTheirTemplate) {
  const std::vector<Expression> parts = Expression::compile("a/${record.b}${'${'}", {}).parts();
  ASSERT_EQ(parts.size(), 3U);
  EXPECT_EQ(parts[0].constant()->as_text(), "a/");
  EXPECT_FALSE(parts[0].uses_record());
  EXPECT_EQ(parts[1].source(), "${record.b}");
  EXPECT_EQ(fields_read(parts[1]), "</b>");
  EXPECT_EQ(parts[1].parts().size(), 1U);
  EXPECT_EQ(parts[2].constant()->as_text(), "${");
  EXPECT_TRUE(Expression::compile("", {}).parts().empty());
}

TEST(ExpressionCompile, NestingIsLimited) {
  for (const auto& [before, after] : Examples{{"(", ")"},
                                              {"-", ""},
                                              {"", "+1"},
                                              {"", "||true"},
                                              {"true?1:", ""},
                                              {"str:trim(", ")"},
                                              {"null[", "]"}}) {
    const auto nested = [&](int depth) {
      return "${" + repeat(before, depth) + "record.a" + repeat(after, depth) + "}";
    };
    EXPECT_FALSE(evaluate(nested(kMaxExpressionDepth)).starts_with("failed")) << before << after;
    for (const int depth : {kMaxExpressionDepth + 1, 100'000}) {
      EXPECT_NE(refusal(nested(depth)).find("more than 256 levels"), std::string::npos)
          << before << after;
    }
  }
}

TEST(ExpressionCompile, EveryListedFunctionCompiles) {
  for (const FunctionInfo& function : list_functions()) {
    EXPECT_TRUE(function.help.ends_with('.')) << function.name;
    const auto more = static_cast<int>(std::ranges::count(function.signature, ','));
    const std::string arguments =
        function.signature.ends_with("()") ? "" : "record.a" + repeat(", record.a", more);
    const std::string outcome = refusal("${" + function.name + "(" + arguments + ")}",
                                        {.has_time = true, .has_field = true, .has_rule = true});
    // The rest take an argument that must be known in advance.
    EXPECT_TRUE(outcome == "compiled" || outcome.starts_with("record.a | ")) << outcome;
  }
}

void expect_no_crash(const std::string& source) {
  try {
    evaluate(source, R"({"a": "é1", "n": -7, "l": [1, "x", null, {"k": 2.5}], "m": {"k": true}})",
             {.has_time = true});
  } catch (const SyntaxError& error) {
    RC_ASSERT(error.offset + error.length <= source.size());
  }
}

RC_GTEST_PROP(ExpressionCompile, SurvivesAnyText, (const std::string& bytes)) {
  expect_no_crash(bytes);
  expect_no_crash("${" + bytes + "}");
  static const std::vector<std::string> pieces{
      "${", "}",  "(",      ")",     "[",     "]",    ".",   ",",    ":",      "?",
      "'",  "\"", "\\",     " ",     "-",     "+",    "!",   "==",   "&&",     "1",
      "e",  "é",  "record", "value", "empty", "null", "str", "trim", "length", "'/a'"};
  std::string soup = "${";
  for (const auto& piece :
       *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))) {
    expect_no_crash((soup += piece) + "}");
  }
}

std::string random_expression(int depth) {
  static const std::vector<std::string> leaves{
      "record.a", "record.n",    "record.l", "record.m", "record",
      "null",     "true",        "0",        "-1",       "2",
      "1e300",    "''",          "'/l[3]'",  "'(é)|$'",  "'$1'",
      "'%e9'",    "'\\\\ud800'", "'UTF-8'",  "'\\\\B'",  "-9223372036854775808"};
  static const std::vector<std::string> operators{"+", "-",  "*",  "/",    "%",
                                                  "<", "==", "&&", "? 1 :"};
  static const std::vector<FunctionInfo> functions = [] {
    std::vector<FunctionInfo> all = list_functions();
    std::erase_if(all, [](const auto& f) {
      return f.name.starts_with("env:") || f.name.starts_with("runtime:");
    });
    return all;
  }();
  const int kind = depth == 0 ? 0 : *rc::gen::element(0, 1, 2, 3, 3, 3);
  if (kind == 0) return *rc::gen::elementOf(leaves);
  const auto inner = [&] { return random_expression(depth - 1); };
  if (kind == 1) return "(" + inner() + *rc::gen::elementOf(operators) + inner() + ")";
  if (kind == 2) return inner() + "[" + inner() + "]";
  const FunctionInfo function = *rc::gen::elementOf(functions);
  std::string call = function.name + "(" + (function.signature.ends_with("()") ? "" : inner());
  for (auto more = std::ranges::count(function.signature, ','); more > 0; --more)
    call += "," + inner();
  return call + ")";
}

RC_GTEST_PROP(ExpressionCompile, SurvivesAnyWellFormedExpression, ()) {
  for (const int depth : {1, 1, 1, 2, 2, 3}) expect_no_crash("${" + random_expression(depth) + "}");
}

}  // namespace
}  // namespace headrace::expr_test
