#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"

namespace headrace {
namespace {

class RawData final : public Origin {
 public:
  static constexpr StageInfo kInfo{
      .type = "raw_data",
      .summary =
          "Gives the records that are written in the pipeline, in every run, for trying things.",
      .example = "format: csv\ndata: |\n  id,name\n  1,Ada"};

  explicit RawData(Settings& settings) : reader_(reader_setting(settings, traits.fields)) {
    data_ = settings.script({.key = "data", .help = "The input, as it would be in a file."});
    left_ = settings.integer(
        {.key = "repeat", .help = "How many times it is read.", .fallback = "1", .min = 1});
    traits.delivery = Delivery::AtLeastOnce;
    traits.delivery_reason = "`raw_data` starts over in every run";
    try {
      Batch trial;
      if (settings.sound()) reader_->load(data_, trial);
    } catch (const FormatError& error) {
      settings.problem("data", error.what());
    }
  }

  Reading read(Chunk& chunk, StateWriter& /*state*/) override {
    if (left_ == 0) return Reading::End;
    --left_;
    chunk.decoder = reader_->load(data_, chunk.batch);
    chunk.batch.source_name = kInfo.type;
    return Reading::Chunk;
  }

  void wait(std::chrono::milliseconds /*longest*/) override {}
  std::shared_ptr<const Reader> reader() const override { return reader_; }

 private:
  std::shared_ptr<const Reader> reader_;
  std::string data_;
  std::int64_t left_;
};

const Registered<RawData> kRawData;

}  // namespace
}  // namespace headrace
