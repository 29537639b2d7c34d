#include "runtime/errors/redactor.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "expr/secrets.h"
#include "record/scalar.h"
#include "record/text.h"
#include "runtime/pipeline/pipeline.h"

namespace headrace {
namespace {

constexpr std::size_t kShortestSubstring = 4;

bool is_word_byte(std::string_view text, std::size_t at) {
  return at < text.size() && absl::ascii_isalnum(text[at]);
}

bool may_be_escaped(char byte) {
  return text::needs_json_escape(byte) || byte == '\'' || (byte & 0x80) != 0;
}

// Whether one path is, or lies within, the other. A wildcard may stand for anything.
bool overlap(const FieldPath& a, const FieldPath& b) {
  if (a.is_root() || b.is_root()) return true;
  const auto fixed_part = [](const FieldPath& path) {
    std::string text = text::fold(path.text());
    std::erase_if(text, [](char c) { return c == '\'' || c == '"'; });
    std::ranges::replace(text, '[', '/');
    return path.has_wildcards() ? text.substr(0, text.find_first_of("*?")) : text + '/';
  };
  const std::string first = fixed_part(a);
  const std::string second = fixed_part(b);
  return first.starts_with(second) || second.starts_with(first);
}

void add_leaves(const Value& value, HiddenValues& hidden) {
  if (value.is_container()) {
    for (const Value& item : value.items()) add_leaves(item, hidden);
  } else if (value.is_text()) {
    if (!value.is_masked()) hidden.add(value.as_text());
  } else {
    Arena arena;
    hidden.add(spell(value, arena));
  }
}

// Its header has no masked field, so those values may be under any name, or be the names.
bool is_untraced_row(const Value& root, const HiddenValues& hidden) {
  return root.is_map() && root.shape()->from_header() && !hidden.traced;
}

void hide_leaves(Value& value, Memory& memory) {
  if (value.is_container()) {
    for (Value& item : value.own_items(memory)) hide_leaves(item, memory);
  } else if (!value.is_masked() && !spell(value, memory.arena).empty()) {
    value = Value::text(kHidden, {.masked = true});
  }
}

// A key may be data too, as in a map of totals by card.
void hide_keys(Value& map, const HiddenValues& hidden, Memory& memory) {
  std::vector<std::string_view> names(map.shape()->names().begin(), map.shape()->names().end());
  bool changed = false;
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    const std::string shown = hidden.hide_in(names[slot]);
    if (shown == names[slot]) continue;
    names[slot] = memory.arena.copy(fmt::format("{}{}{}", shown, kRepeatMark, slot + 1));
    changed = true;
  }
  if (changed) map = Value::map(names, map.items(), memory);
}

bool is_all_finite(const Value& value) {
  return value.is_container() ? std::ranges::all_of(value.items(), is_all_finite)
                              : is_finite(value);
}

void hide_by_value(Value& value, const HiddenValues& hidden, Memory& memory) {
  if (!value.is_container()) {
    if (value.is_masked()) return;
    // No format could write it, and it may be the very reason for an error record.
    if (!is_finite(value))
      value = Value::text(memory.arena.copy(fmt::to_string(value.as_double())));
    const std::string_view text = spell(value, memory.arena);
    const std::string shown = hidden.hide_in(text);
    if (shown != text) value = Value::text(memory.arena.copy(shown));
    return;
  }
  for (Value& item : value.own_items(memory)) hide_by_value(item, hidden, memory);
  if (value.is_map() && !value.shape()->from_header()) hide_keys(value, hidden, memory);
}

// Decodes one piece of the chunk again, or all of it, since stages change records in place.
std::span<const Record> originals_of(const Chunk& chunk, std::optional<std::uint32_t> source) {
  if (!chunk.decoder) return {};
  thread_local Batch batch;
  batch.reset();
  if (source) {
    chunk.decoder->decode_again(chunk.batch, *source, batch);
  } else {
    batch.input.append(chunk.batch.input.view());
    batch.messages = chunk.batch.messages;
    chunk.decoder->decode_input(batch, chunk.decoder_state);
  }
  return batch.records;
}

}  // namespace

void HiddenValues::add(std::string_view value) {
  keep(value);
  // A message may escape some of its characters, or break it into lines. The rest still shows.
  while (!value.empty()) {
    const std::size_t length = std::ranges::find_if(value, may_be_escaped) - value.begin();
    if (length >= kShortestSubstring) keep(value.substr(0, length));
    value.remove_prefix(std::min(length + 1, value.size()));
  }
}

void HiddenValues::keep(std::string_view value) {
  // A script's message may well quote the value stripped, or in another case.
  std::string kept =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace({value.data(), value.size()}));
  if (kept.empty()) return;
  lengths_.insert(kept.size());
  values_.insert(std::move(kept));
}

std::string HiddenValues::hide_in(std::string_view text) const {
  if (values_.empty()) return hide_secrets(std::string(text));
  const std::string lower = absl::AsciiStrToLower({text.data(), text.size()});
  std::string shown;
  std::size_t hidden_until = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool was_hidden = at < hidden_until;
    for (auto length = lengths_.lower_bound(text.size() - at); length != lengths_.end(); ++length) {
      const bool within_word = is_word_byte(text, at - 1) || is_word_byte(text, at + *length);
      if (*length < kShortestSubstring && within_word) continue;
      if (!values_.contains(std::string_view(lower).substr(at, *length))) continue;
      hidden_until = std::max(hidden_until, at + *length);
      break;
    }
    if (at >= hidden_until) {
      shown += text[at];
    } else if (!was_hidden) {
      shown += kHidden;
    }
  }
  return hide_secrets(std::move(shown));
}

Redactor::Redactor(const Pipeline& pipeline) {
  // Backwards, so that a chain of copies is followed from the mask to its start.
  std::set<std::string> known;
  for (auto stage = pipeline.stages.rbegin(); stage != pipeline.stages.rend(); ++stage) {
    if (!stage->instance) continue;
    const auto& hides = stage->instance->traits.hides;
    const auto& derives = stage->instance->traits.derives;
    for (auto entry = derives.rbegin(); entry != derives.rend(); ++entry) {
      const auto is_target = [&](const FieldPath& path) { return overlap(path, entry->first); };
      if (std::ranges::none_of(paths_, is_target)) continue;
      for (const FieldPath& source : entry->second) {
        if (known.insert(source.text()).second) paths_.push_back(source);
      }
    }
    paths_.insert(paths_.end(), hides.begin(), hides.end());
  }
}

void Redactor::collect(const Value& root, HiddenValues& hidden) const {
  for (const FieldPath& path : paths_) {
    path.visit_alike(root, [&](const Value& value) {
      hidden.traced = true;
      add_leaves(value, hidden);
    });
  }
}

HiddenValues Redactor::hidden_values(const Record& record, const Chunk& chunk) const {
  HiddenValues hidden;
  if (!hides_anything()) return hidden;
  collect(record.root, hidden);
  for (const Record& original : originals_of(chunk, record.source)) collect(original.root, hidden);
  if (is_untraced_row(record.root, hidden)) {
    add_leaves(record.root, hidden);
    for (const std::string_view name : record.root.shape()->names()) hidden.add(name);
  }
  return hidden;
}

void Redactor::collect_originals(const Chunk& chunk, HiddenValues& hidden) const {
  for (const Record& original : originals_of(chunk, std::nullopt)) collect(original.root, hidden);
}

Value Redactor::redact(const Value& root, const HiddenValues& hidden, Memory& memory) const {
  Value shown = Value(root).share();
  for (const FieldPath& path : paths_) {
    path.change_alike(shown, memory, [&](Value& value) { hide_leaves(value, memory); });
  }
  if (!hidden.is_empty() || has_secrets() || !is_all_finite(shown))
    hide_by_value(shown, hidden, memory);
  return shown;
}

Value Redactor::redact_or_withhold(const Value& root, const HiddenValues& hidden,
                                   Memory& memory) const {
  return hides_anything() && is_untraced_row(root, hidden) ? Value() : redact(root, hidden, memory);
}

}  // namespace headrace
