#include "expr/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "expr/access.h"
#include "expr/builder.h"
#include "expr/function.h"
#include "expr/lexer.h"
#include "expr/names.h"
#include "expr/operators.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::expr {
namespace {

struct BinarySyntax {
  std::string_view symbol;
  std::string_view word;
  Binary kind;
  int precedence;
};

constexpr BinarySyntax kBinaries[] = {
    {"||", "or", Binary::Or, 1},          {"&&", "and", Binary::And, 2},
    {"==", "eq", Binary::Equal, 3},       {"!=", "ne", Binary::NotEqual, 3},
    {"<", "lt", Binary::Less, 4},         {">", "gt", Binary::Greater, 4},
    {"<=", "le", Binary::LessOrEqual, 4}, {">=", "ge", Binary::GreaterOrEqual, 4},
    {"+", "+", Binary::Add, 5},           {"-", "-", Binary::Subtract, 5},
    {"*", "*", Binary::Multiply, 6},      {"/", "div", Binary::Divide, 6},
    {"%", "mod", Binary::Remainder, 6},
};

const BinarySyntax* find_binary(std::string_view text) {
  const auto* found = std::ranges::find_if(
      kBinaries, [&](const auto& syntax) { return syntax.symbol == text || syntax.word == text; });
  return found == std::end(kBinaries) ? nullptr : found;
}

// Recursive descent that builds nodes as it goes.
class Parser {
 public:
  Parser(std::string_view source, const Scope& scope, Program& program)
      : source_(source), builder_(program, scope) {}

  Part whole() {
    std::vector<Term> terms;
    std::vector<Part> pieces;
    while (taken_ < source_.size()) {
      const std::size_t begin = taken_;
      terms.push_back(source_.substr(begin).starts_with("${") ? embedded() : plain_text());
      pieces.push_back(builder_.finish_piece(terms.back(), source_.substr(begin, taken_ - begin)));
    }
    check_time_units(calls_);
    if (pieces.size() == 1) return std::move(pieces.front());
    std::vector<Operand> operands;
    for (Term& term : terms) {
      operands.push_back(term.operand);
      term.depth = 0;  // Joining does not count as nesting.
    }
    const Term joined = builder_.add(make_join(std::move(operands)), since(0), terms);
    return builder_.finish_template(joined, source_, std::move(pieces));
  }

 private:
  Term plain_text() {
    const std::size_t begin = taken_;
    taken_ = std::min(source_.find("${", begin), source_.size());
    return builder_.constant(Value::text(source_.substr(begin, taken_ - begin)), since(begin));
  }

  Term embedded() {
    opener_ = {taken_, taken_ + 2};
    next_ = read_token(source_, opener_.end);
    const Term term = choice();
    // What follows the brace is plain text, so it must not be read as a token.
    if (next_.text != "}") unexpected("an operator or '}'");
    taken_ = next_.range.end;
    return term;
  }

  Term choice() {
    check_depth(nesting_++, next_.range);
    Term term = binary(1);
    if (accept("?")) {
      const Term if_true = choice();
      expect(":");
      const Term if_false = choice();
      term = builder_.add(make_choice(term.operand, if_true.operand, if_false.operand),
                          since(term.range.begin), std::array{term, if_true, if_false});
    }
    --nesting_;
    return term;
  }

  Term binary(int lowest_precedence) {
    Term left = unary();
    for (;;) {
      const BinarySyntax* syntax = find_binary(next_.text);
      if (syntax == nullptr || syntax->precedence < lowest_precedence) return left;
      take();
      const Term right = binary(syntax->precedence + 1);
      left = builder_.add(make_binary(syntax->kind, left.operand, right.operand),
                          since(left.range.begin), std::array{left, right});
    }
  }

  Term unary() {
    const Range range = next_.range;
    Unary kind = Unary::Negate;
    if (accept("!") || accept("not")) {
      kind = Unary::Not;
    } else if (accept("empty")) {
      kind = Unary::Empty;
    } else if (!accept("-")) {
      return next_.text == "record" && !at_call() ? short_form() : elements(primary());
    } else if (next_.text == "9223372036854775808") {  // It fits only with its sign.
      take();
      return builder_.constant(Value::integer(INT64_MIN), since(range.begin));
    }
    check_depth(nesting_++, range);
    const Term operand = unary();
    --nesting_;
    return builder_.add(make_unary(kind, operand.operand), since(range.begin), {&operand, 1});
  }

  // The key of `.name` or `[key]`, if one comes next.
  std::optional<Term> key() {
    if (accept("[")) {
      const Term inside = choice();
      expect("]");
      return inside;
    }
    if (!accept(".")) return std::nullopt;
    if (next_.kind != Token::Name) unexpected("a name after '.'");
    const Token name = take();
    if (next_.text == "(") {
      refuse(name.range, "values have no methods",
             "Pass the value to a function, as in str:length(record.name).");
    }
    return builder_.constant(Value::text(name.text), name.range);
  }

  Term elements(Term base) {
    bool after_element = base.function == "f:parent" || base.function == "f:getSiblingWithName";
    for (;;) {
      const bool dotted = next_.text == ".";
      const std::optional<Term> next = key();
      if (!next) return base;
      // Data Collector wraps each element, and `.value` unwraps it. Here there is no wrapper.
      const bool is_dot_value = dotted && next->operand.constant.as_text() == "value";
      if (after_element && is_dot_value) {
        after_element = false;
        base.range = since(base.range.begin);
        continue;
      }
      base = builder_.add(is_dot_value && base.function == "collection:get"
                              ? make_unwrap(base.operand)
                              : make_element(base.operand, next->operand),
                          since(base.range.begin), std::array{base, *next});
      after_element = true;
    }
  }

  // `record.a[0]`. The constant steps at its start become one path.
  Term short_form() {
    const Range start = take().range;
    builder_.use_record(start);
    std::string path;
    std::optional<Term> next = key();
    for (int steps = 1; next && next->is_constant(); next = key(), ++steps) {
      check_depth(steps, next->range);
      const Value step = next->operand.constant;
      if (!step.is_text() && step.type() != Type::Integer) break;
      path += step.is_text() ? path_step(step.as_text()) : fmt::format("[{}]", step.as_integer());
    }
    const Range range = since(start.begin);
    Term base = builder_.field(Builder::compile<FieldPath>(path, range), range);
    for (; next; next = key()) {
      base = builder_.add(make_path_step(base.operand, next->operand), since(start.begin),
                          std::array{base, *next});
    }
    return base;
  }

  Term primary() {
    const Token token = next_;
    if (accept("(")) {
      Term inside = choice();
      expect(")");
      inside.range = since(token.range.begin);
      return inside;
    }
    if (token.kind == Token::End || token.kind == Token::Symbol || find_binary(token.text)) {
      unexpected("a value", token.text == "/" ? "A field path goes in quotes: '/name'." : "");
    }
    if (at_call()) return call();
    take();
    if (token.kind == Token::String) return text_constant(unquote(token.text), token.range);
    if (token.kind != Token::Name) return builder_.constant(number(token), token.range);
    const std::optional<Value> value = find_name(token.text, builder_.scope());
    if (!value) refuse_name(token.text, token.range, builder_.scope());
    // A parameter may come from a command line, in any encoding.
    return value->is_text() ? text_constant(text::make_valid(value->as_text()), token.range)
                            : builder_.constant(*value, token.range);
  }

  Term text_constant(const std::string& text, Range range) {
    return builder_.constant(Value::text(text), range);
  }

  static Value number(const Token& token) {
    if (token.kind == Token::Integer) {
      if (const auto whole = parse_integer(token.text)) return Value::integer(*whole);
      refuse(token.range, fmt::format("{} does not fit a 64-bit integer", token.text),
             "Add '.0' for a double, or quotes for text.");
    }
    const std::optional<double> real = parse_double(token.text);
    if (real && std::isfinite(*real)) return Value::real(*real);
    refuse(token.range, fmt::format("{} does not fit a double", token.text));
  }

  // Whether `name(` or `prefix:name(` comes next.
  bool at_call() const {
    if (next_.kind != Token::Name) return false;
    const Token second = read_token(source_, next_.range.end);
    if (second.text != ":") return second.text == "(";
    const Token name = read_token(source_, second.range.end);
    if (name.kind != Token::Name || read_token(source_, name.range.end).text != "(") return false;
    // In `c ? limit : length(x)`, the colon belongs to the choice.
    if (find_function(fmt::format("{}:{}", next_.text, name.text)) != nullptr) return true;
    const bool spaced = name.range.begin > next_.range.end + 1;
    const bool is_value = next_.text == "record" || find_name(next_.text, builder_.scope());
    return !(is_value && (spaced || find_function(name.text) != nullptr));
  }

  Term call() {
    const std::size_t begin = next_.range.begin;
    std::string name(take().text);
    if (accept(":")) name = fmt::format("{}:{}", name, take().text);
    const Function* function = find_function(name);
    if (function == nullptr) refuse_function(name, since(begin));
    expect("(");
    std::vector<Term> arguments;
    if (next_.text != ")") {
      do {
        arguments.push_back(choice());
      } while (accept(","));
    }
    expect(")");
    calls_.push_back({function, since(begin), std::move(arguments)});
    return compile_call(builder_, calls_.back());
  }

  Token take() {
    const Token token = next_;
    taken_ = token.range.end;
    next_ = read_token(source_, taken_);
    return token;
  }

  bool accept(std::string_view text) {
    if (next_.text != text) return false;
    take();
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) unexpected(fmt::format("'{}'", text));
  }

  [[noreturn]] void unexpected(std::string_view wanted, std::string hint = {}) const {
    if (next_.kind == Token::End) {
      refuse(opener_, "this '${' is never closed", fmt::format("Expected {} next.", wanted));
    }
    const std::string lower = text::fold(next_.text);
    if (lower != next_.text && find_binary(lower)) hint = fmt::format("Did you mean '{}'?", lower);
    const std::string_view quote = next_.kind == Token::String ? "" : "'";
    refuse(next_.range, fmt::format("expected {0}, not {1}{2}{1}", wanted, quote, next_.text),
           hint);
  }

  Range since(std::size_t begin) const { return {begin, taken_}; }

  std::string_view source_;
  Builder builder_;
  Token next_;
  std::size_t taken_ = 0;  // Where the last token or text ended.
  Range opener_;
  int nesting_ = 0;
  std::vector<Call> calls_;
};

}  // namespace

void parse_template(std::string_view source, const Scope& scope, Program& program) {
  if (text::make_valid(source) != source) refuse({0, source.size()}, "the text is not valid UTF-8");
  program.whole = Parser(source, scope, program).whole();
}

}  // namespace headrace::expr
