#include "importer/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "expr/regex.h"
#include "importer/text.h"
#include "record/text.h"

namespace headrace::importer {
namespace {

using nlohmann::json;

const json kAbsent;

bool ends_in(std::string_view name, std::string_view key) {
  return name.ends_with(key) &&
         (name.size() == key.size() || name[name.size() - key.size() - 1] == '.');
}

Regex names_ending_in(std::string_view pattern) {
  return Regex(fmt::format(R"((?s)(.*\.)?({}))", pattern));
}

const json& member(const json& object, const char* key) {
  return object.contains(key) ? object.at(key) : kAbsent;
}

std::string text_of(const json& value) {
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

bool is_unset(const json& value) {
  if (value.is_structured()) return std::all_of(value.begin(), value.end(), is_unset);
  return value.is_null() || value == "" || value == false || value == 0 || value == -1 ||
         value == "NONE";
}

// These size batches, pools and buffers, which Headrace does by itself.
bool only_tunes(const std::string& name) {
  static const Regex tuning(
      R"((.*\.)?((max)?[bB]atchSize|(max|batch)WaitTime(Secs)?|numberOfThreads|overrunLimit|)"
      R"(.*MaxObjectLen|textMaxLineLen|displayFormats))");
  return tuning.match_whole(name);
}

}  // namespace

std::string look_up(Table table, std::string_view key) {
  const auto* found = std::ranges::find(table, key, &Table::value_type::first);
  return std::string(found == table.end() ? "" : found->second);
}

Config::Config(const json& source) {
  if (!source.is_structured()) return;
  for (auto item = source.begin(); item != source.end(); ++item) {
    if (source.is_object()) {
      entries_.push_back({item.key(), &*item});
    } else {
      entries_.push_back({text_of(member(*item, "name")), &member(*item, "value")});
    }
  }
}

void Config::append(const Config& more) {
  entries_.insert(entries_.end(), more.entries_.begin(), more.entries_.end());
}

const json& Config::take(std::string_view key) {
  const json* last = &kAbsent;
  for (Entry& entry : entries_) {
    if (!ends_in(entry.name, key)) continue;
    if (entry.use == Use::Unread) entry.use = Use::Read;
    last = entry.value;
  }
  return *last;
}

void Config::refuse(std::string_view key) {
  for (Entry& entry : entries_) {
    if (ends_in(entry.name, key)) entry.use = Use::Refused;
  }
}

void Config::ignore(std::string_view pattern) {
  const Regex names = names_ending_in(pattern);
  for (Entry& entry : entries_) {
    if (entry.use == Use::Unread && names.match_whole(entry.name)) entry.use = Use::Read;
  }
}

void Config::forget(std::string_view pattern) {
  const Regex names = names_ending_in(pattern);
  std::erase_if(entries_, [&](const Entry& entry) { return names.match_whole(entry.name); });
}

bool Config::has(std::string_view key) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return ends_in(entry.name, key) && !entry.value->is_null();
  });
}

std::string Config::text(std::string_view key, std::string_view fallback) {
  const json& value = take(key);
  if (value.is_structured() && !is_unset(value)) refuse(key);
  return value.is_null() || value.is_structured() ? std::string(fallback) : text_of(value);
}

bool Config::flag(std::string_view key, bool fallback) {
  return choice(key, {{"", fallback ? "y" : ""}, {"true", "y"}, {"false", ""}}) == "y";
}

std::string Config::choice(std::string_view key, Table table) {
  const std::string value = text(key);
  for (const auto& [theirs, ours] : table) {
    if (theirs == value) return std::string(ours);
  }
  if (!value.empty()) refuse(key);
  return std::string(table.begin()->second);
}

Strings Config::texts(std::string_view key) {
  Strings result;
  // A lone value iterates as a list of one.
  for (const json& item : take(key)) {
    if (item.is_structured()) {
      refuse(key);
    } else if (std::string one = text_of(item); !one.empty()) {
      result.push_back(std::move(one));
    }
  }
  return result;
}

Pairs Config::pairs(std::string_view key) {
  Pairs result;
  const json& value = take(key);
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (value.is_object()) {
      result.emplace_back(item.key(), text_of(*item));
    } else if (std::string name = text_of(member(*item, "key")); !name.empty()) {
      result.emplace_back(std::move(name), text_of(member(*item, "value")));
    } else if (!is_unset(*item)) {
      refuse(key);
    }
  }
  return result;
}

Config& Config::group(std::string_view key) {
  return groups_.emplace_back(key, std::list<Config>()).second.emplace_back(take(key));
}

std::list<Config>& Config::groups(std::string_view key) {
  std::list<Config>& result = groups_.emplace_back(key, std::list<Config>()).second;
  for (const json& item : take(key)) {
    if (item.is_object()) {
      result.emplace_back(item);
    } else if (!is_unset(item)) {
      refuse(key);
    }
  }
  return result;
}

Strings Config::unread() const {
  constexpr std::size_t kLongestValue = 60;
  std::map<std::string_view, const Entry*> last;
  for (const Entry& entry : entries_) last[entry.name] = &entry;
  Strings result;
  for (const auto& [name, entry] : last) {
    const json& value = *entry->value;
    if (entry->use == Use::Read) continue;
    if (entry->use == Use::Unread && (is_unset(value) || only_tunes(entry->name))) continue;
    const bool hides = value.is_structured() || names_secret(name) || holds_secret(text_of(value));
    result.push_back(
        hides ? entry->name
              : fmt::format("{} = {}", name, text::abbreviate(value.dump(), kLongestValue)));
  }
  for (const auto& [key, configs] : groups_) {
    for (const Config& config : configs) {
      for (const std::string& setting : config.unread()) result.push_back(key + "[]." + setting);
    }
  }
  return result;
}

}  // namespace headrace::importer
