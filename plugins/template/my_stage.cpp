#include <absl/strings/ascii.h>

#include <utility>

#include "runtime/stage/catalogue.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

std::int64_t count_words(std::string_view text) {
  bool in_word = false;
  std::int64_t words = 0;
  for (const char byte : text) {
    const bool was_in_word = std::exchange(in_word, !absl::ascii_isspace(byte));
    if (in_word && !was_in_word) ++words;
  }
  return words;
}

// runtime/stage/stage.h also has `Origin` and `Destination`.
class WordCount final : public Processor {
 public:
  static constexpr StageInfo kInfo{.type = "my_stage",
                                   .summary = "Counts the words in a text field.",
                                   .example = "field: /text"};

  // Each call declares a setting and reads it. Validation, the canvas's form and the reference all
  // come from these. Touch nothing else here: files and servers belong in `open`.
  explicit WordCount(Settings& settings)
      : field_(settings.field({.key = "field", .help = "The text."})),
        into_(settings.field(
            {.key = "into", .help = "The field for the count.", .fallback = "/words"})) {
    traits.fields = {.needs = {field_}, .adds = {into_}, .others = FieldUse::Others::Kept};
  }

  // Runs on many threads at once. A record for which `fail` is called becomes an error record.
  void process(Work& work) override {
    change_each(work, "WORD_COUNT", [&](Record& record) {
      const Value* text = field_.find(record.root);
      if (text == nullptr || !text->is_text()) {
        work.evaluation.fail(field_.text() + " is not text");
        return;
      }
      assign(into_, Value::integer(count_words(text->as_text())), record, work.evaluation);
    });
  }

 private:
  FieldPath field_;
  FieldPath into_;
};

const Registered<WordCount> kRegistered;

}  // namespace
}  // namespace headrace
