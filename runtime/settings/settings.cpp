// The frame around settings: declaring them, finding their nodes, and reporting problems.
#include "runtime/settings/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "expr/secrets.h"
#include "record/text.h"

namespace headrace {

namespace {

// `values` is one word, or several joined by " or ".
bool is_among(const std::string& word, const std::string& values) {
  return !word.empty() && (' ' + values + ' ').contains(' ' + word + ' ');
}

bool applies(const Setting& setting, std::map<std::string, std::string>& chosen) {
  return setting.when.key.empty() || is_among(chosen[setting.when.key], setting.when.value);
}

}  // namespace

Settings::Settings(const Node* node, LoadContext& context, std::string path)
    : node_(node),
      context_(context),
      path_(std::move(path)),
      problems_before_(context.problems.size()) {
  if (node_ != nullptr && node_->kind != Node::Map && node_->kind != Node::Null) {
    report({node_, path_}, "expected settings here, as `key: value` lines");
    node_ = nullptr;
  }
}

bool Settings::given(std::string_view key) const {
  const Node* found = node_ == nullptr ? nullptr : node_->find(key);
  return found != nullptr && found->kind != Node::Null;
}

Settings::Item Settings::declare(Setting setting, std::string kind) {
  if (setting.kind.empty()) setting.kind = std::move(kind);
  const Setting& declared = declared_.emplace_back(std::move(setting));
  if (node_ == nullptr) return {};
  const std::string& key = declared.key;
  const std::string path = path_.empty() ? key : path_ + '/' + key;

  if (!applies(declared, chosen_)) return {};
  const Node* found = node_->find(key);
  if (found != nullptr && !given(key) && declared.kind == "marker") {
    problem(key, fmt::format("to YAML, this value of '{}' is no value at all", key),
            "Put it in quotes.");
  }
  const bool is_empty = !given(key) || (found->text.empty() && found->items.empty());
  if (is_empty && !declared.fallback) {
    problem(key, fmt::format("'{}' is required", key), declared.help);
    return {};
  }
  if (given(key)) return {found, path};
  if (declared.fallback->empty()) return {};
  fallback_ = {.kind = Node::Scalar, .text = *declared.fallback, .offset = node_->offset};
  return {&fallback_, path};
}

std::vector<Settings::Item> Settings::items_of(const Item& item, Node::Kind kind) {
  if (item.node == nullptr) return {};
  // One item needs no brackets.
  if (kind == Node::List && item.node->kind != Node::List) return {item};
  if (item.node->kind != kind) {
    report(item, fmt::format("'{}' takes `name: value` lines", declared_.back().key));
    return {};
  }
  std::vector<Item> items;
  for (const Node& node : item.node->items) {
    const std::string step = kind == Node::Map ? node.key : std::to_string(items.size());
    items.push_back({&node, item.path + '/' + step});
  }
  return items;
}

const Node* Settings::raw(Setting setting, std::string kind) {
  return declare(std::move(setting), std::move(kind)).node;
}

void Settings::read_group(const Item& item, const std::string& main_key, const Read& read) {
  Node expanded;
  const Node* node = item.node;
  if (node != nullptr && node->kind == Node::Scalar) {
    expanded = {.kind = Node::Map, .items = {*node}, .offset = node->offset};
    expanded.items[0].key = main_key;
    node = &expanded;
  }
  Settings inner(node, context_, item.path);
  read(inner);
  declared_.back().children = inner.finish();
}

void Settings::group(Setting setting, const Read& read) {
  read_group(declare(std::move(setting), "group"), "type", read);
}

void Settings::field_groups(Setting setting, const std::string& main_key,
                            const std::function<void(FieldPath, Settings&)>& read) {
  std::vector<Item> items = items_of(declare(std::move(setting), "field_groups"), Node::Map);
  if (node_ == nullptr) items.emplace_back();
  for (const Item& item : items) {
    const FieldPath path = path_in_key(item).value_or(FieldPath());
    read_group(item, main_key, [&](Settings& inner) { read(path, inner); });
  }
}

void Settings::groups(Setting setting, const Read& read) {
  std::vector<Item> items = items_of(declare(std::move(setting), "groups"), Node::List);
  if (node_ == nullptr) items.emplace_back();
  for (const Item& item : items) {
    Settings inner(item.node, context_, item.path);
    read(inner);
    declared_.back().children = inner.finish();
  }
}

void Settings::report(const Item& item, std::string message, std::string hint) {
  context_.problems.push_back({context_.document->place_of(item.node->offset),
                               hide_secrets(std::move(message)), std::move(hint), item.path});
}

void Settings::report(const Item& item, const SyntaxError& error) {
  const std::size_t offset = context_.document->offset_within(*item.node, error.offset);
  context_.problems.push_back({context_.document->place_of(offset), hide_secrets(error.what()),
                               hide_secrets(error.hint), item.path, error.offset, error.length});
}

void Settings::problem(std::string_view key, std::string message, std::string hint) {
  if (node_ == nullptr) return;
  const Node owner{.offset = node_->key.empty() ? node_->offset : node_->key_offset};
  const Node* found = node_->find(key);
  report({found != nullptr ? found : &owner,
          path_.empty() ? std::string(key) : fmt::format("{}/{}", path_, key)},
         std::move(message), std::move(hint));
}

void Settings::problem(std::string_view key, const SyntaxError& error) {
  if (given(key)) report({node_->find(key), fmt::format("{}/{}", path_, key)}, error);
}

std::vector<Setting> Settings::finish() {
  if (node_ == nullptr) return std::move(declared_);
  std::vector<std::string> keys;
  // A key may be declared several times, each for other values of a choice.
  std::set<std::string> in_effect;
  std::map<std::string, std::vector<std::string>> values_for;
  for (const Setting& setting : declared_) {
    if (applies(setting, chosen_)) in_effect.insert(setting.key);
    if (!values_for.contains(setting.key)) keys.push_back(setting.key);
    values_for[setting.key].push_back(setting.when.value);
  }
  for (const Node& item : node_->items) {
    if (const auto known = std::ranges::find(declared_, item.key, &Setting::key);
        known != declared_.end()) {
      const std::string& choice = known->when.key;
      if (in_effect.contains(item.key) || !given(item.key) || chosen_[choice].empty()) continue;
      problem(item.key,
              fmt::format("'{}' has no effect when {} is {}", item.key, choice, chosen_[choice]),
              fmt::format("Remove it, or set `{}: {}`.", choice,
                          fmt::join(values_for[item.key], " or ")));
      continue;
    }
    std::string hint = text::suggest(item.key, keys);
    if (hint.empty()) hint = fmt::format("The settings here are: {}.", fmt::join(keys, ", "));
    const Node key{.offset = item.key_offset};
    report({&key, path_}, fmt::format("unknown setting '{}'", item.key), std::move(hint));
  }
  return std::move(declared_);
}

std::vector<Setting> declarations_of(const Settings::Read& read) {
  LoadContext context;
  Settings settings(nullptr, context, "");
  read(settings);
  return settings.finish();
}

}  // namespace headrace
