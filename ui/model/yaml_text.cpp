#include "ui/model/yaml_text.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "runtime/document/yaml_writer.h"

namespace headrace::ui {
namespace {

constexpr std::size_t kNone = std::string::npos;
constexpr YamlWriter kWriter(YamlWriter::Strings::Spelling);

Json to_tree(const Node& node) {
  if (node.kind == Node::Null) return nullptr;
  if (node.kind == Node::Scalar) return node.text;
  Json tree = node.kind == Node::Map ? Json::object() : Json::array();
  for (const Node& item : node.items)
    (node.kind == Node::Map ? tree[item.key] : tree.emplace_back()) = to_tree(item);
  return tree;
}

// Compares the old nodes with the wanted tree, and collects replacements for spans of the text.
class Rewriter {
 public:
  explicit Rewriter(const std::string& source) : source_(source) {}

  // False if the map has to be written anew.
  bool change_map(const Node& map, const Json& wanted) {
    if (!is_block(map) || !wanted.is_object() || wanted.empty()) return false;
    const std::size_t before = splices_.size();
    const std::size_t indent = column_of(map.items[0].key_offset);
    auto next = wanted.begin();
    const Node* previous = nullptr;
    for (const Node& item : map.items) {
      const bool stays = wanted.contains(item.key);
      const auto is_new = [&] { return next != wanted.end() && map.find(next.key()) == nullptr; };
      while (stays && is_new()) insert(next++, previous, item, indent);
      if (stays ? next.key() != item.key : !is_new() && !starts_line(item.key_offset)) {
        splices_.resize(before);
        return false;
      }
      if (stays || is_new()) {
        change_entry(item, next.key(), next.value());
        ++next;
        previous = &item;
      } else {
        splices_.push_back({item.key_offset - indent, entry_end(item) + 1, ""});
      }
    }
    for (; next != wanted.end(); ++next) insert(next, previous, map.items[0], indent);
    return true;
  }

  std::string result() {
    std::ranges::stable_sort(splices_, {}, &Splice::from);
    std::string text;
    std::size_t done = 0;
    for (const Splice& splice : splices_) {
      text += source_.substr(done, std::max(splice.from, done) - done) + splice.text;
      done = std::max(done, splice.to);
    }
    return text + source_.substr(done);
  }

 private:
  struct Splice {
    std::size_t from;
    std::size_t to;
    std::string text;
  };

  std::size_t column_of(std::size_t offset) const {
    return offset == 0 ? 0 : offset - (source_.rfind('\n', offset - 1) + 1);
  }
  bool starts_line(std::size_t offset) const {
    return source_.find_first_not_of(' ', offset - column_of(offset)) == offset;
  }
  bool is_flow(const Node& node) const {
    return node.kind >= Node::List && (source_[node.offset] == '{' || source_[node.offset] == '[');
  }
  bool is_block(const Node& node) const { return !node.items.empty() && !is_flow(node); }

  // The end of the last line that belongs to a map's entry.
  std::size_t entry_end(const Node& item) const {
    const std::size_t indent = column_of(item.key_offset);
    std::size_t end = source_.find('\n', item.key_offset);
    for (std::size_t line = end + 1; line < source_.size(); line = source_.find('\n', line) + 1) {
      const std::size_t first = source_.find_first_not_of(' ', line);
      const char c = source_[first];
      const bool continues =
          (item.kind == Node::List && c == '-') || (is_flow(item) && (c == '}' || c == ']'));
      if (c != '\n' && (first - line > indent || (first - line == indent && continues))) {
        end = source_.find('\n', first);
      } else if (c != '\n' && c != '#') {
        break;
      }
    }
    return end;
  }

  // Where the comment of a one-line entry starts, with the spaces before it; or else `end`.
  std::size_t before_comment(const Node& item, std::size_t end) const {
    if (source_.find('\n', item.key_offset) != end) return end;
    for (std::size_t at = source_.find(" #", item.key_offset); at < end;
         at = source_.find(" #", at + 1)) {
      if (parse_tree(source_.substr(item.key_offset, at - item.key_offset)) ==
          Json{{item.key, to_tree(item)}}) {
        return source_.find_last_not_of(' ', at) + 1;
      }
    }
    return end;
  }

  void insert(const Json::const_iterator& entry, const Node* after, const Node& or_before,
              std::size_t indent) {
    const std::string text =
        kWriter.scalar(entry.key(), false) + ':' + kWriter.after_key(entry.value(), indent);
    const std::string line_start = '\n' + std::string(indent, ' ');
    const std::size_t at = after != nullptr ? entry_end(*after) : or_before.key_offset;
    splices_.push_back({at, at, after != nullptr ? line_start + text : text + line_start});
  }

  bool change_list(const Node& list, const Json& wanted) {
    if (!is_block(list) || !wanted.is_array() || wanted.size() != list.items.size()) return false;
    const std::size_t before = splices_.size();
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      const Node& item = list.items[index];
      if (to_tree(item) == wanted[index] ||
          (item.kind == Node::Map && change_map(item, wanted[index])))
        continue;
      // An item on one line is replaced there.
      const std::size_t end = source_.find('\n', item.offset);
      const std::string line = "k: " + source_.substr(item.offset, end - item.offset);
      if (item.kind == Node::Null || parse_tree(line) != Json{{"k", to_tree(item)}}) {
        splices_.resize(before);
        return false;
      }
      splices_.push_back({item.offset, end,
                          wanted[index].is_string() ? kWriter.scalar(wanted[index], false, &item)
                                                    : kWriter.flow(wanted[index], &item)});
    }
    return true;
  }

  void change_entry(const Node& item, const std::string& key, const Json& wanted) {
    const char quote = source_[item.key_offset];
    std::size_t colon =
        quote == '"' || quote == '\'' ? source_.find(quote, item.key_offset + 1) : item.key_offset;
    colon = std::min(source_.find(": ", colon), source_.find(":\n", colon));
    if (colon == kNone) return;
    if (key != item.key) splices_.push_back({item.key_offset, colon, kWriter.scalar(key, false)});
    if (to_tree(item) == wanted ||
        (item.kind == Node::Map ? change_map(item, wanted) : change_list(item, wanted)))
      return;

    const bool stays_flow = is_flow(item) && !item.items.empty() && wanted.is_structured() &&
                            !dump(wanted).contains("\\n");
    const std::string text = stays_flow
                                 ? ' ' + kWriter.flow(wanted, &item)
                                 : kWriter.after_key(wanted, column_of(item.key_offset), &item);
    const std::size_t end = entry_end(item);
    const std::size_t comment = before_comment(item, end);
    const std::size_t first_line = std::min(text.find('\n'), text.size());
    splices_.push_back({colon + 1, end,
                        text.substr(0, first_line) + source_.substr(comment, end - comment) +
                            text.substr(first_line)});
  }

  const std::string& source_;  // It ends with a line end.
  std::vector<Splice> splices_;
};

}  // namespace

std::optional<Json> parse_tree(const std::string& source) {
  std::vector<Diagnostic> problems;
  const Document document(source, problems);
  const Node& root = document.root();
  if (!problems.empty() || (root.kind != Node::Map && root.kind != Node::Null)) return std::nullopt;
  return root.kind == Node::Null ? Json::object() : to_tree(root);
}

std::string in_one_line(const Json& value) { return kWriter.flow(value); }

std::string rewrite(const std::string& source, const Json& wanted) {
  if (source.starts_with("\xEF\xBB\xBF"))
    return source.substr(0, 3) + rewrite(source.substr(3), wanted);
  if (source.contains("\r\n")) {
    return absl::StrReplaceAll(rewrite(absl::StrReplaceAll(source, {{"\r", ""}}), wanted),
                               {{"\n", "\r\n"}});
  }
  const std::string ended = source.empty() || source.ends_with('\n') ? source : source + '\n';
  std::vector<Diagnostic> problems;
  const Document document(ended, problems);
  const Node& root = document.root();
  Rewriter rewriter(ended);
  if (root.kind == Node::Map && rewriter.change_map(root, wanted)) {
    // Anchors and other rare forms can defeat the splicing, so its result is checked.
    if (std::string text = rewriter.result(); parse_tree(text) == wanted) return text;
  }
  std::string text =
      (root.kind == Node::Null ? ended : "") + kWriter.block(wanted, 0, &root) + '\n';
  return parse_tree(text) == wanted ? text : dump(wanted, 2) + '\n';
}

}  // namespace headrace::ui
