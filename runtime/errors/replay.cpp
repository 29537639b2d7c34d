#include "runtime/errors/replay.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <set>

#include "formats/byte_scan.h"
#include "formats/bytes/transcoder.h"
#include "formats/messages.h"
#include "runtime/errors/originals.h"
#include "runtime/holding/packed_records.h"
#include "runtime/json.h"

namespace headrace {
namespace {

namespace fs = std::filesystem;

// Its state is the place reached in each file of originals: where a group starts, and how many of
// its pieces are done. A file is deleted once it is done.
class Originals final : public Origin {
 public:
  Originals(fs::path folder, std::shared_ptr<const Reader> reader)
      : folder_(std::move(folder)), reader_(std::move(reader)) {}

  std::set<std::string> holders;

  void open(const Opening& opening) override {
    files_ = opening.environment.files;
    opening.saved.each([&](std::string_view name, std::string_view place) {
      const Json saved = Json::parse(place);
      // For a file of version 1, it may be the offset alone.
      places_[std::string(name)] = saved.is_array() ? saved : Json::array({saved, 0});
    });
  }

  Reading read(Chunk& chunk, StateWriter& state) override {
    // Not in `open`: only by now has recovery published what the last run committed.
    if (!std::exchange(listed_, true)) list(state);
    if (queue_.empty()) return Reading::End;
    const fs::path path = queue_.front();
    auto& [offset, done] = places_[path.filename()];
    if (!stream_.is_open()) {
      stream_.open(path, std::ios::binary);
      // One that has expired since it was listed reads as empty.
      if (!stream_ && errno != ENOENT) throw_errno("open", path);
      stream_.seekg(offset);
    }
    if (!group_.is_null() || read_group()) {
      fill(group_, group_.at("pieces").at(done), chunk);
      if (++done == group_.at("pieces").size()) {
        group_ = nullptr;
        offset = stream_.tellg();
        done = 0;
      }
      state.put(path.filename(), dump(Json::array({offset, done})));
    } else {
      if (stream_.bad()) throw_errno("read", path);
      stream_ = {};
      queue_.pop_front();
      chunk.actions.after_checkpoint.emplace_back([files = files_, path] {
        files->remove(path);
        files->sync_folder(path.parent_path());
      });
    }
    return Reading::Chunk;
  }

  void wait(std::chrono::milliseconds /*longest*/) override {}
  std::shared_ptr<const Reader> reader() const override { return reader_; }

 private:
  bool read_group() {
    std::string line;
    if (!std::getline(stream_, line)) return false;
    group_ = Json::parse(line);
    if (group_.at("version") > kOriginalsVersion)
      throw std::runtime_error("the originals were kept by a newer Headrace");
    // Version 1 had a line for each piece.
    if (group_.at("version") == 1) group_.update({{"head", ""}, {"pieces", Json::array({group_})}});
    return true;
  }

  void list(StateWriter& state) {
    std::error_code no_folder;
    for (const fs::path& path : fs::directory_iterator(folder_, no_folder)) {
      if (!path.filename().native().starts_with('.')) queue_.push_back(path);
    }
    std::ranges::sort(queue_);
    for (const auto& [name, place] : places_) {
      if (!exists(folder_ / name)) state.erase(name);
    }
  }

  void fill(const Json& group, const Json& piece, Chunk& chunk) const {
    std::string input = piece.value("input", "");
    if (piece.contains("input_base64"))
      absl::Base64Unescape(piece.value("input_base64", ""), &input);
    input.insert(0, group.at("head").get_ref<const std::string&>());
    Batch& batch = chunk.batch;
    chunk.only_through = group.value("only_through", std::vector<std::string>());
    chunk.released_by = group.value("released_by", "");
    if (!chunk.released_by.empty()) {
      if (!holders.contains(chunk.released_by)) {
        throw std::runtime_error(fmt::format(
            "an original came out of '{}', which is no longer in the pipeline", chunk.released_by));
      }
      batch.input.append(input);
      chunk.decoder = packed_record_decoder();
      return;
    }
    const bool is_message = group.value("message", false);
    // Only what is not yet UTF-8 is converted: the fix may have been to set `charset`.
    const bool is_raw = !is_valid_utf8(input) && !input.contains(Transcoder::kInvalid);
    try {
      if (is_raw && !is_message) {
        Buffer plain;
        reader_->append_plain(input, input.size(), plain);
        input = plain.view();
      }
      chunk.decoder = is_message ? make_message_decoder(reader_) : reader_->load(input, batch);
    } catch (const FormatError& error) {
      throw std::runtime_error(
          fmt::format("the original from {} no longer fits the origin's format: {}",
                      group.value("source", ""), error.what()));
    }
    batch.source_name = group.at("source");
    batch.source_line = piece.at("line");
    batch.source_offset = piece.at("offset");
    for (const auto& [name, value] : group.at("attributes").items()) {
      batch.attributes =
          with_attribute(batch.attributes, name, value.get<std::string>(), batch.memory.arena);
    }
    const Message message{{}, batch.source_name, batch.source_offset, batch.attributes};
    if (is_message && is_raw)
      add_raw_message(input, message, *reader_, reader_->max_record_bytes(), batch);
    if (is_message && !is_raw) add_message(input, message, batch);
  }

  fs::path folder_;
  std::shared_ptr<const Reader> reader_;
  FileSystem* files_ = nullptr;
  std::map<std::string, std::pair<std::streamoff, std::size_t>> places_;
  bool listed_ = false;
  std::deque<fs::path> queue_;
  std::ifstream stream_;
  Json group_;
};

}  // namespace

void read_from_originals(Pipeline& pipeline) {
  PipelineStage& origin = pipeline.stages[0];
  auto originals = std::make_unique<Originals>(pipeline.state_folder / kOriginalsFolder,
                                               origin.origin().reader());
  for (const PipelineStage& stage : pipeline.stages) {
    if (stage.instance->traits.holds) originals->holders.insert(stage.name);
  }
  origin.instance = std::move(originals);
  origin.owner = kReplayOwner;
  introduce_stages(pipeline);
}

ReplayRoute::ReplayRoute(const Pipeline& pipeline, const std::vector<std::string>& rejected_by)
    : leads_there_(pipeline.stages.size()), follows_(pipeline.stages.size()) {
  for (const std::string& name : rejected_by) {
    const auto stage = std::ranges::find(pipeline.stages, name, &PipelineStage::name);
    // If the stage is gone, a record too many is better than one too few.
    is_free_ |= stage == pipeline.stages.end();
    if (is_free_) return;
    leads_there_[stage - pipeline.stages.begin()] = follows_[stage - pipeline.stages.begin()] =
        true;
  }
  const std::size_t count = pipeline.stages.size();
  for (std::size_t index = 0; index < count; ++index) {
    for (const std::size_t port : pipeline.stages[index].inputs) {
      if (follows_[pipeline.ports[port].stage]) follows_[index] = true;
    }
    for (const std::size_t port : pipeline.stages[count - 1 - index].inputs) {
      if (leads_there_[count - 1 - index]) leads_there_[pipeline.ports[port].stage] = true;
    }
  }
}

}  // namespace headrace
