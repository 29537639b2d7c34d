#include "runtime/cases/case_file.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "record/scalar.h"
#include "record/text.h"

namespace headrace::cases {
namespace {

std::size_t offset_of(const Node& node) { return node.key.empty() ? node.offset : node.key_offset; }

const std::vector<Node>& items_of(const Node& node, Node::Kind kind) {
  if (node.kind == kind) return node.items;
  throw CaseError(offset_of(node),
                  fmt::format("{} takes {}", node.key.empty() ? "this" : "'" + node.key + "'",
                              kind == Node::Map ? "`name: value` lines" : "a list"));
}

void allow_only(const Node& map, const std::vector<std::string>& keys) {
  for (const Node& entry : items_of(map, Node::Map)) {
    if (std::ranges::contains(keys, entry.key)) continue;
    const std::string hint = text::suggest(entry.key, keys);
    throw CaseError(entry.key_offset, fmt::format("unknown key '{}'", entry.key),
                    hint.empty() ? fmt::format("Use {}.", fmt::join(keys, ", ")) : hint);
  }
}

std::string text_of(const Node* node) {
  if (node != nullptr && node->kind != Node::Scalar)
    throw CaseError(offset_of(*node), fmt::format("'{}' takes one value", node->key));
  return node != nullptr ? node->text : "";
}

std::optional<std::size_t> count_of(const Node* node) {
  if (node == nullptr) return std::nullopt;
  const std::int64_t count = parse_integer(text_of(node)).value_or(-1);
  if (count < 0) throw CaseError(node->offset, fmt::format("'{}' takes a whole number", node->key));
  return count;
}

Texts texts_of(const Node* node) {
  Texts texts;
  if (node == nullptr) return texts;
  for (const Node& entry : items_of(*node, Node::Map)) texts[entry.key] = text_of(&entry);
  return texts;
}

Node without_attributes(Node record) {
  std::erase_if(record.items, [](const Node& entry) { return entry.key == kAttributesKey; });
  return record;
}

class CaseReader {
 public:
  explicit CaseReader(Memory& memory) : memory_(memory) {}

  Case read(const Node& node) {
    allow_only(node, {"parameters", "attributes", "text", "records", "stand_ins", "expect"});
    Case read;
    read.name = node.key;
    read.parameters = texts_of(node.find("parameters"));
    read.attributes = texts_of(node.find("attributes"));
    read_input(node, read);
    if (const Node* stand_ins = node.find("stand_ins")) {
      for (const Node& stage : items_of(*stand_ins, Node::Map)) {
        read.stand_ins.push_back(
            {{stage.key, stage.key_offset}, list_of(stage, &CaseReader::answer)});
      }
    }
    const Node* expect = node.find("expect");
    if (expect == nullptr || expect->items.empty()) {
      throw CaseError(node.key_offset, fmt::format("the case '{}' expects nothing", node.key),
                      "Under `expect`, name a stage and its `records` or `errors`.");
    }
    for (const Node& place : items_of(*expect, Node::Map))
      read.expectations.push_back(expectation(place));
    return read;
  }

 private:
  template <typename Item>
  std::vector<Item> list_of(const Node& list, Item (CaseReader::*read_item)(const Node&)) {
    std::vector<Item> items;
    for (const Node& item : items_of(list, Node::List)) items.push_back((this->*read_item)(item));
    return items;
  }

  std::optional<Pattern> pattern(const Node* node) {
    return node != nullptr ? std::optional(Pattern(*node, memory_)) : std::nullopt;
  }

  void read_input(const Node& node, Case& into) {
    const Node* text = node.find("text");
    const Node* records = node.find("records");
    if ((text == nullptr) == (records == nullptr)) {
      throw CaseError(node.key_offset,
                      fmt::format("the case '{}' needs either `records` or `text`", node.key));
    }
    if (text != nullptr) into.text = text_of(text);
    if (records != nullptr) into.records = list_of(*records, &CaseReader::input_record);
  }

  InputRecord input_record(const Node& node) {
    return {read_value(without_attributes(node), memory_), texts_of(node.find(kAttributesKey))};
  }

  Answer answer(const Node& node) {
    allow_only(node, {"when", "input", "set", "error", "drop"});
    Answer read{.when = pattern(node.find("when")),
                .input = count_of(node.find("input")),
                .error = text_of(node.find("error")),
                .drops = text_of(node.find("drop")) == "true"};
    const Node* set = node.find("set");
    if (std::ranges::count(std::array{set != nullptr, !read.error.empty(), read.drops}, true) !=
        1) {
      throw CaseError(node.offset, "an answer has one of `set`, `error` and `drop: true`",
                      "`set: {}` passes the record on unchanged.");
    }
    if (set == nullptr) return read;
    for (const Node& entry : items_of(*set, Node::Map)) {
      try {
        read.set.emplace_back(FieldPath::parse(entry.key), read_value(entry, memory_));
      } catch (const SyntaxError& error) {
        throw CaseError(entry.key_offset, error.what(), error.hint);
      }
    }
    return read;
  }

  ExpectedRecord expected_record(const Node& node) {
    return {{without_attributes(node), memory_}, pattern(node.find(kAttributesKey))};
  }

  ExpectedError expected_error(const Node& node) {
    ExpectedError read{.code = node.text};
    if (node.kind != Node::Scalar) {
      allow_only(node, {"code", "message", "record"});
      read = {text_of(node.find("code")), text_of(node.find("message")),
              pattern(node.find("record"))};
    }
    if (read.code.empty() && read.message.empty())
      throw CaseError(node.offset, "an expected error needs a `code` or a `message`");
    return read;
  }

  static Match match_of(const Node* node) {
    const std::string word = text_of(node);
    if (word == "ordered") return Match::Ordered;
    if (word == "partial") return Match::Partial;
    if (node == nullptr || word == "whole") return Match::Whole;
    throw CaseError(node->offset, "'match' is whole, ordered or partial");
  }

  Expectation expectation(const Node& node) {
    Expectation read{.at = {node.key, node.key_offset}};
    if (node.kind == Node::List) {
      read.records = list_of(node, &CaseReader::expected_record);
      return read;
    }
    if (node.kind != Node::Null)
      allow_only(node, {"records", "match", "count", "errors", "dropped"});
    read.match = match_of(node.find("match"));
    read.count = count_of(node.find("count"));
    read.dropped = count_of(node.find("dropped"));
    if (const Node* records = node.find("records"))
      read.records = list_of(*records, &CaseReader::expected_record);
    if (const Node* errors = node.find("errors"))
      read.errors = list_of(*errors, &CaseReader::expected_error);
    if (!read.records && !read.count && !read.errors && !read.dropped) {
      throw CaseError(node.key_offset, fmt::format("nothing is expected of '{}'", node.key),
                      "Give `records`, `count`, `errors` or `dropped`. For no records, write [].");
    }
    return read;
  }

  Memory& memory_;
};

const std::vector<Node>& cases_in(const Node& root) {
  const Node* version = root.find("version");
  if (version == nullptr) throw CaseError(0, "a file of cases starts with `version: 1`");
  if (count_of(version) != CaseFile::kFormatVersion) {
    throw CaseError(version->offset,
                    fmt::format("this Headrace reads cases of format version {}, not {}",
                                CaseFile::kFormatVersion, version->text));
  }
  allow_only(root, {"version", "cases"});
  const Node* cases = root.find("cases");
  if (cases == nullptr || cases->items.empty())
    throw CaseError(0, "there are no cases", "Give each under `cases`, by its name.");
  return items_of(*cases, Node::Map);
}

}  // namespace

CaseFile::CaseFile(std::string source) : document_(std::move(source), problems_) {
  if (!problems_.empty()) return;
  try {
    for (const Node& node : cases_in(document_.root())) {
      try {
        cases_.push_back(CaseReader(memory_).read(node));
        cases_.back().line = document_.place_of(node.key_offset).line;
      } catch (const CaseError& error) {
        problems_.push_back(describe(error));
      }
    }
  } catch (const CaseError& error) {
    problems_.push_back(describe(error));
  }
}

Diagnostic CaseFile::describe(const CaseError& error) const {
  return {document_.place_of(error.offset), error.what(), error.hint};
}

std::filesystem::path case_file_of(const std::filesystem::path& pipeline) {
  return std::filesystem::path(pipeline).replace_extension(".test.yml");
}

std::string with_case(std::string source, const std::string& yaml) {
  if (source.empty()) source = fmt::format("version: {}\ncases:\n", CaseFile::kFormatVersion);
  std::vector<Diagnostic> ignored;
  const Document before(source, ignored);
  const Node* cases = before.root().find("cases");
  const bool has_any = cases != nullptr && !cases->items.empty();
  const int indent = has_any ? before.place_of(cases->items[0].key_offset).column - 1 : 2;
  const char* line_end = source.contains("\r\n") ? "\r\n" : "\n";
  if (!source.ends_with('\n')) source += line_end;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(yaml, '\n'))) {
    if (!line.empty()) source += std::string(indent, ' ') + line + line_end;
  }
  const CaseFile after(source);
  if (after.problems().empty()) return source;
  const Diagnostic& first = after.problems()[0];
  throw std::invalid_argument(fmt::format("line {}: {}", first.place.line, first.message));
}

}  // namespace headrace::cases
