#include "runtime/rules/outline.h"

#include <absl/hash/hash.h>
#include <fmt/format.h>

#include <vector>

#include "record/field_path.h"
#include "runtime/json.h"

namespace headrace {
namespace {

constexpr std::uint32_t bit(Type type) { return 1U << static_cast<int>(type); }

// JSON does not tell 5 from 5.0 by design, so a number that changes its kind has not drifted.
std::uint32_t comparable(std::uint32_t types) {
  constexpr std::uint32_t kNumbers = bit(Type::Integer) | bit(Type::Double) | bit(Type::Decimal);
  return ((types & kNumbers) != 0 ? types | kNumbers : types) & ~bit(Type::Null);
}

void add_paths(const Value& value, const std::string& path, Outline& outline) {
  if (outline.size() >= KnownFields::kMostPaths) return;
  if (!path.empty() || !value.is_map()) outline[path.empty() ? "/" : path] |= bit(value.type());
  if (!value.is_container()) return;
  for (std::size_t slot = 0; slot < value.items().size(); ++slot) {
    add_paths(value.items()[slot],
              path + (value.is_map() ? path_step(value.shape()->name(slot)) : "[*]"), outline);
  }
}

}  // namespace

void add_to_outline(const Value& root, Outline& outline) { add_paths(root, "", outline); }

std::uint64_t outline_hash(const Value& root) {
  if (!root.is_container()) return static_cast<std::uint64_t>(root.type());
  std::uint64_t hash = absl::HashOf(root.is_map() ? root.shape() : nullptr);
  std::uint64_t last = ~std::uint64_t{0};
  for (const Value& item : root.items()) {
    const std::uint64_t next =
        item.is_container() ? outline_hash(item) : static_cast<std::uint64_t>(item.type());
    // A list's length is no part of its outline.
    if (root.is_map() || std::exchange(last, next) != next) hash = absl::HashOf(hash, next);
  }
  return hash;
}

std::string type_names(std::uint32_t types) {
  std::vector<std::string_view> names;
  for (int type = static_cast<int>(Type::Boolean); type <= static_cast<int>(Type::Map); ++type) {
    if ((types >> type & 1) != 0) names.push_back(type_name(static_cast<Type>(type)));
  }
  return names.empty() ? "null" : fmt::format("{}", fmt::join(names, " or "));
}

std::string KnownFields::learn(const Outline& outline) {
  const bool is_first = fields_.empty();
  std::vector<std::string> news;
  for (auto& [path, field] : fields_) {
    if (field.always && !outline.contains(path)) {
      field.always = false;
      news.push_back(path + " was removed");
    }
  }
  for (const auto& [path, types] : outline) {
    // An empty list has no items, which says nothing about their fields.
    const bool in_list = path.contains("[*]");
    const auto known = fields_.find(path);
    if (known == fields_.end()) {
      if (fields_.size() >= kMostPaths) continue;
      const std::size_t item = path.rfind("[*]");
      const bool first_item = in_list && !fields_.contains(path.substr(0, item) + "[*]");
      if (!is_first && !first_item) news.push_back(path + " was added");
      continue;
    }
    const std::uint32_t before = known->second.types;
    if (comparable(before) != 0 && (comparable(types) & ~comparable(before)) != 0) {
      news.push_back(
          fmt::format("{} changed from {} to {}", path, type_names(before), type_names(types)));
    }
  }
  for (const auto& [path, types] : outline) {
    if (fields_.size() >= kMostPaths && !fields_.contains(path)) continue;
    const bool always = is_first && !path.contains("[*]");
    fields_.try_emplace(path, Field{0, always}).first->second.types |= types;
  }
  return fmt::format("{}", fmt::join(news, "; "));
}

std::string KnownFields::save() const {
  Json saved = Json::array();
  for (const auto& [path, field] : fields_) saved.push_back({path, field.types, field.always});
  return dump(saved);
}

void KnownFields::load(std::string_view saved) {
  for (const Json& entry : Json::parse(saved)) fields_[entry.at(0)] = {entry.at(1), entry.at(2)};
}

}  // namespace headrace
