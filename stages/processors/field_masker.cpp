#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "record/prefetch.h"
#include "record/scalar.h"
#include "record/text.h"
#include "runtime/log.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_use.h"

namespace headrace {
namespace {

// One way to hide text. Whenever it cannot apply, or would hide nothing, it hides everything.
class Mask {
 public:
  explicit Mask(Settings& settings)
      : fields(settings.fields({.key = "fields",
                                .help = "What to hide. A name matches in any letter case, and "
                                        "with every repeat of its column."})),
        style_(settings.choice<Style>(
            {.key = "style",
             .help = "Ten `x`, one `x` for each character, a mask by position, or a pattern.",
             .fallback = "variable_length",
             .choices = {"fixed_length", "variable_length", "custom", "regex"}})),
        custom_(settings.text(
            {.key = "mask",
             .help = "`#` shows the character at its position; any other replaces it. The result "
                     "is as long as the shorter of mask and value.",
             .when = {"style", "custom"}})),
        regex_(settings.regex({.key = "regex",
                               .help = "Must match the whole value, or all of it is hidden.",
                               .when = {"style", "regex"}})),
        shown_(settings.integers({.key = "show_groups",
                                  .help = "The groups that stay readable, from 1.",
                                  .min = 1,
                                  .when = {"style", "regex"}})) {
    if (!regex_ || shown_.empty()) return;
    groups_needed_ = std::ranges::max(shown_) + 1;
    if (groups_needed_ > regex_->group_count() + 1) {
      settings.problem("show_groups",
                       fmt::format("the regex has only {} group(s)", regex_->group_count()));
    }
  }

  // Hides every scalar in a list or map. Null stays null.
  void hide(Value& value, Memory& memory) const {
    if (value.is_container()) {
      for (Value& item : value.own_items(memory)) hide(item, memory);
    } else if (!value.is_null()) {
      const std::string_view text = value.is_text() ? value.as_text() : spell(value, memory.arena);
      value = Value::text(hidden(text, memory.arena), {.masked = true});
    }
  }

  std::vector<FieldPath> fields;

 private:
  enum class Style : std::uint8_t { Fixed, Variable, Custom, Regex };

  std::string_view hidden(std::string_view text, Arena& arena) const {
    if (style_ == Style::Fixed) return "xxxxxxxxxx";
    char* const start = arena.allocate<char>(text.size() + custom_.size());
    char* end = nullptr;
    if (style_ == Style::Custom) end = by_position(text, start);
    if (style_ == Style::Regex) end = by_groups(text, start);
    if (end == nullptr || std::string_view(start, end) == text) {
      end = std::fill_n(start, text::length(text), 'x');
    }
    return {start, end};
  }

  char* by_position(std::string_view text, char* out) const {
    for (std::string_view mask = custom_; !mask.empty() && !text.empty();) {
      const std::string_view character = text::prefix(text, 1);
      const std::string_view cover = text::prefix(mask, 1);
      out = std::ranges::copy(cover == "#" ? character : cover, out).out;
      text.remove_prefix(character.size());
      mask.remove_prefix(cover.size());
    }
    return out;
  }

  char* by_groups(std::string_view text, char* out) const {
    absl::InlinedVector<std::string_view, 8> groups(groups_needed_);
    if (!regex_->match_whole(text, groups)) return nullptr;
    std::ranges::fill_n(out, std::ssize(text), 'x');
    for (const std::int64_t number : shown_) {
      const std::string_view group = groups[number];
      if (!group.empty()) std::ranges::copy(group, out + (group.data() - text.data()));
    }
    if (text::is_ascii(text)) return out + text.size();
    // One `x` for each hidden character, not for each of its bytes.
    char* end = out;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (!text::is_continuation(text[at]) || out[at] != 'x') *end++ = out[at];
    }
    return end;
  }

  Style style_;
  std::string custom_;
  std::optional<Regex> regex_;
  std::vector<std::int64_t> shown_;
  std::size_t groups_needed_ = 0;
};

class FieldMasker final : public Processor {
 public:
  static constexpr StageInfo kInfo{
      .type = "field_masker",
      .summary = "Hides fields, here and in error records, logs, alerts and previews.",
      .example =
          "masks:\n  - fields: [/card]\n    style: regex\n    regex: (.*)([0-9]{4})\n"
          "    show_groups: [2]"};

  explicit FieldMasker(Settings& settings) {
    settings.groups({.key = "masks", .help = "The masks, applied in order."},
                    [&](Settings& mask) { masks_.emplace_back(mask); });
    allows_missing_ = settings.flag(
        {.key = "allow_missing_columns",
         .help = "Passes on a row whose header lacks a masked field. It is otherwise rejected, "
                 "since the value may be there under another name.",
         .fallback = "false",
         .advanced = true});
    for (const Mask& mask : masks_) {
      for (const FieldPath& path : mask.fields) {
        targets_.emplace_back(path, mask);
        traits.hides.push_back(path);
      }
    }
    traits.fields = only_needs(traits.hides);
  }

  void open(const Opening& opening) override { name_ = opening.name; }

  void process(Work& work) override {
    Memory& memory = work.memory();
    if (!allows_missing_)
      std::erase_if(work.records(), [&](const Record& record) { return !admit(record, work); });
    for (Target& target : targets_) {
      bool found = false;
      for (Record& record : work.records()) {
        target.path.change_alike(record.root, memory, [&](Value& value) {
          target.mask.hide(value, memory);
          found = true;
        });
      }
      if (found) target.found = true;
    }
    for (const Record& record : work.records()) work.emit(record);
    saw_records_ = true;
  }

  void close() override {
    for (const Target& target : targets_) {
      if (!saw_records_ || target.found) continue;
      log(Level::Warning, name_, fmt::format("no record had the field {}", target.path.text()));
    }
  }

 private:
  struct Target {
    Target(FieldPath path, const Mask& mask) : path(std::move(path)), mask(mask) {}

    FieldPath path;
    const Mask& mask;
    std::atomic<bool> found = false;
  };

  bool admit(const Record& record, Work& work) const {
    prefetch_after(record, work.records());
    const Value& root = record.root;
    if (!root.is_map() || !root.shape()->from_header()) return true;
    for (const FieldPath& path : traits.hides) {
      if (path.find(root) != nullptr || path.depth() != 1 || path.has_wildcards()) continue;
      work.reject(record, "MASK_FIELD",
                  fmt::format("the header lacks {}, so its value may be in another column; "
                              "`allow_missing_columns` passes such rows on",
                              path.text()));
      return false;
    }
    return true;
  }

  std::vector<Mask> masks_;
  bool allows_missing_ = false;
  std::deque<Target> targets_;
  std::string name_;
  std::atomic<bool> saw_records_ = false;
};

const Registered<FieldMasker> kFieldMasker;

}  // namespace
}  // namespace headrace
