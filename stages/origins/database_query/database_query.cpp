#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "database/row_format.h"
#include "runtime/holding/unfinished_read.h"
#include "runtime/log.h"
#include "runtime/stage/catalogue.h"
#include "stages/database/connecting.h"
#include "stages/origins/database_query/selection.h"

namespace headrace::database {
namespace {

using Clock = std::chrono::steady_clock;

// Rows that come slowly go on in small chunks.
constexpr std::chrono::milliseconds kLongestRead{200};
constexpr int kRowsPerLookAtClock = 16;
// Enough for writers that overtake each other, and cheap to read again with each poll.
constexpr std::size_t kRowsLookedBackAt = 1000;

class DatabaseQuery final : public Origin {
 public:
  static constexpr StageInfo kInfo{
      .type = "database_query",
      .summary = "Reads a table or a query: all of it, or with a cursor the rows that are new.",
      .example = "url: sqlite:shop.db\ntable: orders\ncursor: [updated, id]"};

  explicit DatabaseQuery(Settings& settings) {
    options_.address = address_setting(settings);
    options_.table = table_setting(
        settings, {.key = "table", .help = "As `table` or `schema.table`.", .fallback = ""});
    options_.query =
        settings.text({.key = "query", .help = "A SELECT, in place of `table`.", .fallback = ""});
    options_.query.erase(options_.query.find_last_not_of("; \t\r\n") + 1);
    if (settings.sound() && options_.table.has_value() != options_.query.empty())
      settings.problem("query", "give either `table` or `query`");
    options_.cursor = settings.texts(
        {.key = "cursor",
         .help = "Columns that grow with each new or changed row, and are never null. The last "
                 "is unique. Without them, each run reads every row.",
         .fallback = ""});
    read_look_back(settings);
    poll_interval_ = settings.duration({.key = "poll_interval",
                                        .help = "The pause between queries in follow mode.",
                                        .fallback = "5s",
                                        .min = 1});
    traits.always_has_input = true;
    source_name_ = options_.table ? options_.table->text() : "query";
    action_ = options_.table ? fmt::format("read the table '{}'", source_name_) : "run the query";
  }

  void meet(std::span<Stage* const> stages) override {
    const auto any = [&](bool Traits::* trait) {
      return std::ranges::any_of(stages, [&](const Stage* stage) { return stage->traits.*trait; });
    };
    // A run that replaces its output is never resumed.
    options_.copies_result = options_.cursor.empty() && !any(&Traits::replaces);
    marks_unfinished_ = options_.cursor.empty() || any(&Traits::needs_end);
    has_holders_ = any(&Traits::holds);
  }

  void check_connection() const override {
    const std::unique_ptr<Connection> connection = connect(options_.address, {});
    explaining(action_, options_.address, [&] {
      if (options_.table) {
        connection->columns_of(*options_.table);
      } else {
        connection->query(options_.query, {});
      }
      if (!options_.table || options_.cursor.empty()) return;
      Cursor(options_.cursor, {})
          .check_for_nulls(*connection, connection->dialect().quoted(*options_.table));
    });
  }

  void open(const Opening& opening) override {
    environment_ = &opening.environment;
    has_moved_ = false;
    next_pass_ = {};
    // Each source has a position of its own.
    state_key_ =
        dump(Json::array({options_.address.name, source_name_, options_.query, options_.cursor}));
    const Json unfinished = unfinished_read(opening);
    is_over_ = unfinished.value("is_over", false);
    traits.always_has_input = !is_over_;
    const std::optional<std::string> saved = opening.saved.get(state_key_);
    bool has_others = false;
    opening.saved.each([&](std::string_view, std::string_view) { has_others = true; });
    if (!saved && has_others && !options_.cursor.empty()) {
      log(Level::Warning, opening.name,
          "the saved position is for another database, table, query or cursor, so every row is "
          "read");
    }
    explaining(action_, options_.address,
               [&] { selection_.emplace(options_, *environment_, opening.name); });
    if (saved) selection_->load(*saved);
    if (unfinished.contains("copy")) selection_->load_copy(unfinished.at("copy"));
  }

  void close() override { selection_.reset(); }

  Reading read(Chunk& chunk, StateWriter& state) override {
    if (is_over_) {
      if (!has_holders_) state.erase(kUnfinishedReadKey);
      return Reading::End;
    }
    if (!selection_->is_in_pass() && Clock::now() < next_pass_) return Reading::NothingYet;
    explaining(action_, options_.address, [&] { fill(chunk); });
    if (!selection_->is_in_pass()) {
      next_pass_ = Clock::now() + poll_interval_;
      is_over_ = !environment_->follow || options_.cursor.empty();
      if (options_.cursor.empty()) end_whole_read(chunk);
    }
    const bool is_idle = !chunk.decoder && !selection_->is_in_pass() && !is_over_;
    return is_idle ? Reading::NothingYet : Reading::Chunk;
  }

  void wait(std::chrono::milliseconds longest) override {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(next_pass_ - Clock::now());
    const auto pause = std::clamp(left, {}, longest);
    if (environment_->stop == nullptr) return std::this_thread::sleep_for(pause);
    environment_->stop->wait(pause);
  }

  void mark_checkpoint(Chunk& /*chunk*/, StateWriter& state) override {
    if (!std::exchange(has_moved_, false)) return;
    Json unfinished{{"source", state_key_}};
    if (!options_.cursor.empty()) {
      state.put(state_key_, selection_->save());
    } else if (is_over_) {
      unfinished["is_over"] = true;
    } else if (selection_->copy()) {
      unfinished["copy"] = selection_->save_copy();
    }
    if (marks_unfinished_) state.put(kUnfinishedReadKey, dump(unfinished));
  }

  OriginProgress progress() const override { return {.bytes_read = bytes_read_}; }
  std::shared_ptr<const Reader> reader() const override { return make_row_reader(); }

 private:
  void read_look_back(Settings& settings) {
    const std::string text = settings.text(
        {.key = "look_back",
         .help =
             "Finds rows that were committed late, this far behind the newest in the first "
             "cursor column: a time such as 5m, or a number. If not given: the last 1,000 rows.",
         .fallback = ""});
    const std::optional<LookBack> look_back = text.empty() ? LookBack() : LookBack::parse(text);
    if (!look_back) {
      settings.problem("look_back",
                       fmt::format("'look_back' is a number or a time such as 5m, not '{}'", text));
    } else if (!text.empty() && options_.cursor.empty()) {
      settings.problem("look_back", "'look_back' needs a `cursor`");
    }
    options_.look_back = look_back.value_or(LookBack());
    options_.look_back.most_rows =
        settings.integer({.key = "look_back_rows",
                          .help = "The most rows that `look_back` remembers.",
                          .fallback = "100000",
                          .min = 1,
                          .max = 10'000'000,
                          .advanced = true});
    options_.look_back.is_by_rows = text.empty();
    if (text.empty() && !settings.given("look_back_rows"))
      options_.look_back.most_rows = kRowsLookedBackAt;
  }

  // Throws if it cannot be finished, since reading anew would give some rows a second time.
  Json unfinished_read(const Opening& opening) const {
    const Json read = Json::parse(opening.saved.get(kUnfinishedReadKey).value_or("{}"));
    const bool has_place =
        !options_.cursor.empty() || read.contains("copy") || read.contains("is_over");
    if (read.empty() || (read.at("source") == state_key_ && has_place)) return read;
    throw std::runtime_error(fmt::format(
        "'{}' has given rows to an unfinished run, which had other settings. Run the pipeline once "
        "as it was, or start over with --fresh or `headrace reset`",
        opening.name));
  }

  // The mark of an unfinished read is erased only once every row is safe. Were that one checkpoint,
  // a restart after its commit would read everything again.
  void end_whole_read(Chunk& chunk) {
    chunk.settles = has_moved_ = true;
    if (!selection_->copy()) return;
    chunk.actions.after_checkpoint.emplace_back(
        [files = environment_->files, path = selection_->copy()->path()] { files->remove(path); });
  }

  void fill(Chunk& chunk) {
    if (!selection_->is_in_pass())
      decoder_ = std::make_shared<RowDecoder>(selection_->start_pass());
    Batch& batch = chunk.batch;
    const std::uint64_t first_row = selection_->rows_read() + 1;
    const Clock::time_point deadline = Clock::now() + kLongestRead;
    for (int rows = 1; selection_->is_in_pass(); ++rows) {
      selection_->step(batch.input);
      if (batch.input.size() >= environment_->chunk_bytes) break;
      if (rows % kRowsPerLookAtClock == 0 && Clock::now() > deadline) break;
    }
    if (batch.input.size() == 0) return;
    chunk.decoder = decoder_;
    batch.source_name = source_name_;
    batch.source_line = first_row;
    batch.source_offset = bytes_read_;
    if (options_.table)
      batch.attributes = with_attribute(nullptr, "table", source_name_, batch.memory.arena);
    bytes_read_ += batch.input.size();
    has_moved_ = true;
  }

  SelectionOptions options_;
  std::chrono::milliseconds poll_interval_;
  std::string source_name_;
  std::string action_;
  bool marks_unfinished_ = false;
  bool has_holders_ = false;

  const Environment* environment_ = nullptr;
  std::string state_key_;
  std::optional<Selection> selection_;
  std::shared_ptr<const Decoder> decoder_;
  Clock::time_point next_pass_;
  std::uint64_t bytes_read_ = 0;
  bool has_moved_ = false;
  bool is_over_ = false;
};

const Registered<DatabaseQuery> kDatabaseQuery;

}  // namespace
}  // namespace headrace::database
