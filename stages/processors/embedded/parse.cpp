#include <fmt/format.h>

#include <span>
#include <vector>

#include "formats/csv/csv_fields.h"
#include "formats/messages.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/processors/embedded/adopter.h"
#include "stages/processors/embedded/move.h"

namespace headrace::embedded {
namespace {

// Compressed fields can hold far more than their batch, so they are decoded this much at a time.
constexpr std::size_t kSliceBytes = std::size_t{1} << 20;

// The fields of several records, decoded together as messages.
struct Fields final : Scratch {
  Batch batch;
  std::vector<Value> values;  // Of one field.
};

// Takes the pieces that come from before `end` in the input off the front of `rest`.
template <typename Piece>
std::span<const Piece> take_until(std::size_t end, std::span<const Piece>& rest,
                                  const Batch& batch) {
  std::size_t count = 0;
  while (count < rest.size() && batch.spans[rest[count].source].offset <= end) ++count;
  const std::span<const Piece> taken = rest.first(count);
  rest = rest.subspan(count);
  return taken;
}

class Parse final : public Processor {
 public:
  static constexpr StageInfo kInfo{.type = "parse",
                                   .summary = "Reads the text or bytes of a field in a format.",
                                   .example = "field: /payload\nformat: json"};

  explicit Parse(Settings& settings)
      : move_(settings, {.key = "field", .help = "The text or bytes to read."}, traits),
        reader_(with_one_delimiter(reader_setting(settings))),
        mode_(settings.choice<Mode>(
            {.key = "records",
             .help = "`one` rejects a field that holds several records, `list` makes a list of "
                     "them, and `split` makes a copy of the record for each.",
             .fallback = "one",
             .choices = {"one", "list", "split"}})) {
    // Where one value is wanted, `[7]` is a list, and not the record 7; likewise an XML root.
    if (auto whole = reader_->keeping_lists_whole(); whole && mode_ == Mode::One)
      reader_ = std::move(whole);
    decoder_ = make_message_decoder(reader_);
  }

  void process(Work& work) override {
    auto& fields = work.scratch<Fields>();
    for (std::span<Record> rest = work.records(); !rest.empty();) {
      fields.batch.reset();
      std::size_t count = 0;
      while (count < rest.size() && fields.batch.input.size() < kSliceBytes)
        add_field(move_.source_in(rest[count++]), fields.batch);
      decoder_->decode_input(fields.batch, 0);
      hand_out(fields, rest.first(count), work);
      rest = rest.subspan(count);
    }
  }

 private:
  enum class Mode : std::uint8_t { One, List, Split };

  // One message for each record, whatever it has.
  void add_field(const Value* value, Batch& batch) const {
    if (value == nullptr) {
      add_message({}, {.fault = "there is no such field"}, batch);
    } else if (value->is_text()) {
      add_message(value->as_text(), {}, batch);
    } else if (value->type() == Type::Bytes) {
      add_raw_message(value->as_text(), {}, *reader_, reader_->max_record_bytes(), batch);
    } else {
      add_message({}, {.fault = value->is_null() ? "" : "it is neither text nor bytes"}, batch);
    }
  }

  void hand_out(Fields& fields, std::span<Record> records, Work& work) const {
    const Batch& batch = fields.batch;
    Adopter adopter(batch, work.memory());
    std::span<const Record> parsed = batch.records;
    std::span<const Unreadable> unreadable = batch.unreadable;
    const Message* message = batch.messages.data();
    for (Record& record : records) {
      const std::size_t end = message->payload.offset + message->payload.length;
      ++message;
      fields.values.clear();
      for (const Record& inner : take_until(end, parsed, batch))
        fields.values.push_back(adopter.adopt(inner.root));
      if (const auto faults = take_until(end, unreadable, batch); !faults.empty()) {
        reject(record, faults[0].message, work);
      } else {
        deliver(record, fields.values, work);
      }
    }
  }

  void deliver(Record& record, std::span<const Value> values, Work& work) const {
    if (mode_ == Mode::List) return emit(record, Value::list(values, work.memory()), work);
    if (mode_ == Mode::Split) return split(record, values, work);
    if (values.size() <= 1) return emit(record, values.empty() ? Value() : values[0], work);
    reject(record, "it holds several records; set `records` to `list` or `split`", work);
  }

  // All or none, since a replay of the record would repeat those that had passed.
  void split(Record& record, std::span<const Value> values, Work& work) const {
    std::vector<Record> copies;
    for (const Value& value : values) {
      const std::string fault =
          move_.put(value, copies.emplace_back(record.share()), work.memory());
      if (!fault.empty()) return reject(record, fault, work);
    }
    if (copies.empty()) work.drop();
    for (const Record& copy : copies) work.emit(copy);
  }

  void emit(Record& record, Value value, Work& work) const {
    const std::string fault = move_.put(value, record, work.memory());
    if (!fault.empty()) return reject(record, fault, work);
    work.emit(record);
  }

  void reject(const Record& record, std::string_view why, Work& work) const {
    work.reject(record, "PARSE", fmt::format("cannot parse {}: {}", move_.field().text(), why));
  }

  Move move_;
  std::shared_ptr<const Reader> reader_;
  Mode mode_;
  std::shared_ptr<const Decoder> decoder_;
};

const Registered<Parse> kParse;

}  // namespace
}  // namespace headrace::embedded
