#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

// Templates, names and secrets in the text of an export.
namespace headrace::importer {

// A run of text in a template, or what stands within one `${...}`.
struct Piece {
  std::string text;
  bool is_expression = false;
};
std::vector<Piece> pieces_of(std::string_view source);

// A template that gives exactly this text.
std::string literal(std::string_view text);
// What gives a template's value within another expression.
std::string operand(std::string_view source);
std::string replaced(std::string text, std::string_view old, std::string_view with);
std::string trimmed(std::string_view text);

// Of the whole text. The groups start at 1, and there are none without a match.
std::vector<std::string> match(std::string_view pattern, std::string_view text);
bool matches(std::string_view pattern, std::string_view text);

// Makes short names such as `cash_card_selector` from labels, each name once.
class Names {
 public:
  Names(std::set<std::string> reserved = {}) : taken_(std::move(reserved)) {}
  std::string make(std::string_view label, std::string_view fallback);

 private:
  std::set<std::string> taken_;
};

bool names_secret(std::string_view name);
// As a URL or a connection string may.
bool holds_secret(std::string_view value);

}  // namespace headrace::importer
