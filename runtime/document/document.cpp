#include "runtime/document/document.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "formats/byte_scan.h"
#include "record/text.h"

namespace headrace {
namespace {

// Aliases let a short file expand without bound.
constexpr std::size_t kMaxExpandedBytes = 4 * Document::kMaxBytes;
constexpr std::size_t kBytesPerNode = 64;
constexpr int kMaxNesting = 32;

class Converter {
 public:
  Converter(const Document& document, std::vector<Diagnostic>& problems)
      : document_(document), problems_(problems) {}

  Node convert(const YAML::Node& yaml, int depth) {
    spend(yaml, kBytesPerNode + yaml.Scalar().size());
    if (depth > kMaxNesting) {
      throw YAML::Exception(yaml.Mark(), fmt::format("it nests more than {} deep", kMaxNesting));
    }
    Node node{.offset = offset_of(yaml)};
    if (yaml.IsScalar()) {
      node.kind = Node::Scalar;
      node.text = text::make_valid(yaml.Scalar());
      node.quoted = yaml.Tag() == "!";
    } else if (yaml.IsSequence()) {
      node.kind = Node::List;
      for (const YAML::Node& item : yaml) node.items.push_back(convert(item, depth + 1));
    } else if (yaml.IsMap()) {
      node.kind = Node::Map;
      std::set<std::string> keys;
      for (const auto& entry : yaml) add_entry(entry.first, entry.second, depth, keys, node);
    }
    return node;
  }

 private:
  static std::size_t offset_of(const YAML::Node& yaml) { return std::max(yaml.Mark().pos, 0); }

  void spend(const YAML::Node& yaml, std::size_t bytes) {
    spent_ += bytes;
    if (spent_ > kMaxExpandedBytes) throw YAML::Exception(yaml.Mark(), "it holds too many values");
  }

  void add_entry(const YAML::Node& key, const YAML::Node& value, int depth,
                 std::set<std::string>& keys, Node& map) {
    spend(key, key.Scalar().size());
    Node item = convert(value, depth + 1);
    item.key = key.IsNull() ? "null" : text::make_valid(key.Scalar());
    item.key_offset = offset_of(key);
    if (item.kind == Node::Null) item.offset = item.key_offset;
    if (keys.insert(item.key).second) {
      map.items.push_back(std::move(item));
    } else {
      problems_.push_back({document_.place_of(item.key_offset),
                           fmt::format("'{}' is given twice", item.key), "Remove or rename one."});
    }
  }

  const Document& document_;
  std::vector<Diagnostic>& problems_;
  std::size_t spent_ = 0;
};

std::string hint_for(std::string_view line) {
  if (line.starts_with('\t')) return "Indent with spaces, not tabs.";
  if (!line.contains("${")) return "Check the indentation and the quotes here.";
  return "Put an expression in double quotes if it holds ': ', or stands within [ ] or { }.";
}

}  // namespace

const Node* Node::find(std::string_view wanted) const {
  const auto found = std::ranges::find(items, wanted, &Node::key);
  return kind == Map && found != items.end() ? &*found : nullptr;
}

Document::Document(std::string source, std::vector<Diagnostic>& problems)
    : source_(std::move(source)), line_starts_{0} {
  if (source_.size() > kMaxBytes) {
    problems.push_back({{}, fmt::format("the file is longer than {} bytes", kMaxBytes)});
    return;
  }
  if (!is_valid_utf8(source_)) {
    problems.push_back({{}, "the file is not UTF-8 text", "Save it as UTF-8."});
    return;
  }
  if (source_.starts_with("\xEF\xBB\xBF")) source_.erase(0, 3);
  for (std::size_t at = 0; at < source_.size(); ++at) {
    if (source_[at] == '\n') line_starts_.push_back(at + 1);
  }
  try {
    root_ = Converter(*this, problems).convert(YAML::Load(source_), 0);
    // The parser stops at this marker without a word.
    const std::size_t marker = source_.find("\n---", root_.offset);
    if (marker != std::string::npos && !YAML::Load(source_.substr(marker)).IsNull()) {
      problems.push_back({place_of(marker + 1), "a second YAML document starts here",
                          "A file holds one pipeline. Remove this line, or all from here on."});
    }
  } catch (const YAML::Exception& error) {
    const Place place = place_of(std::max(error.mark.pos, 0));
    const std::string_view rest = std::string_view(source_).substr(line_starts_[place.line - 1]);
    problems.push_back(
        {place, "this is not valid YAML: " + error.msg, hint_for(rest.substr(0, rest.find('\n')))});
  }
}

Place Document::place_of(std::size_t offset) const {
  offset = std::min(offset, source_.size());
  const auto line = std::ranges::upper_bound(line_starts_, offset) - 1;
  const std::size_t before = text::length(std::string_view(source_).substr(*line, offset - *line));
  return {static_cast<int>(line - line_starts_.begin()) + 1, static_cast<int>(before) + 1};
}

std::size_t Document::offset_within(const Node& scalar, std::size_t index) const {
  // Quoting and folding only add bytes or change spaces, so the text is a subsequence.
  std::size_t found = scalar.offset;
  std::size_t from = scalar.offset + (scalar.quoted ? 1 : 0);
  for (std::size_t at = 0; at < scalar.text.size(); ++at) {
    if (static_cast<unsigned char>(scalar.text[at]) <= ' ') continue;
    found = source_.find(scalar.text[at], from);
    if (found == std::string::npos) return scalar.offset;
    if (at >= index) break;
    from = found + 1;
  }
  return found;
}

}  // namespace headrace
