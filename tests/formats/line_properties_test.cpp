// What holds for the line formats on seeded, random input.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "formats/json/json_text.h"
#include "formats/lines/line_formats.h"
#include "tests/support/decoding.h"

namespace headrace::test {
namespace {

using Strings = std::vector<std::string>;

constexpr std::size_t kPropertyLimit = 64;

std::string some_of(const Strings& parts, std::size_t most, std::mt19937& random) {
  std::string text;
  for (auto left = random() % (most + 1); left > 0; --left) text += parts[random() % parts.size()];
  return text;
}

// Replay reads a record's piece on its own, and masking decodes it again.
void expect_pieces_stand_alone(const Reader& reader, const std::string& source) {
  Batch batch;
  const auto decoder = reader.read_all(source, batch);
  for (const Record& record : batch.records) {
    if (batch.piece(record.source).empty()) continue;
    Batch alone;
    reader.read_all(decoder->standalone_of(batch, record.source), alone);
    Batch again;
    decoder->decode_again(batch, record.source, again);
    for (const Batch* other : {&alone, &again}) {
      ASSERT_EQ(other->records.size(), 1) << fmt::format("{:?}", source);
      ASSERT_EQ(to_json(other->records[0].root), to_json(record.root));
    }
  }
}

void expect_same_records(const Reader& reader, Strings parts) {
  parts.insert(parts.end(), {"\n", "\n", "\r\n", "\r", " ", "é", "\xE9", std::string(40, 'x')});
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    const std::string source = some_of(parts, 30, random);
    const Strings whole = read_placed_pieces(reader, source, 1 << 20);
    for (const std::size_t chunk : {1UL, 2 + random() % 20, 20 + random() % 60}) {
      ASSERT_EQ(read_placed_pieces(reader, source, chunk), whole)
          << fmt::format("in chunks of {}: {:?}", chunk, source);
    }
    ASSERT_NO_FATAL_FAILURE(expect_pieces_stand_alone(reader, source));
  }
}

TEST(LineChunkingTest, ApacheLog) {
  expect_same_records(*make_apache_log_reader(kPropertyLimit),
                      {"\nh - - [t] \"GET /\" 200 -", " \"r\" \"\\\"\"", "\"", "\\", "[", "] \""});
}

TEST(LineChunkingTest, W3cLog) {
  expect_same_records(
      *make_w3c_log_reader({}, kPropertyLimit),
      {"#Fields: a\n", "#Fields: b c\r\n", "#Fields:", "#", "1\n", "2 -\n", "\"", "\t"});
}

TEST(LineChunkingTest, Text) {
  for (const Joining& joining :
       {Joining{}, Joining{Regex("^1"), true}, Joining{Regex("^ "), false}}) {
    expect_same_records(*make_text_reader(joining, kPropertyLimit), {"\n1", "\n a"});
    expect_same_records(*make_regex_reader("(?<a>1.*)", joining, kPropertyLimit), {"\n1", "\n a"});
  }
}

TEST(LineChunkingTest, FixedWidth) {
  for (const std::optional<bool> line_ends : {std::optional<bool>(), {true}, {false}}) {
    expect_same_records(*make_fixed_width_reader({{{"a", 1}, {"b", 2}}, line_ends}, kPropertyLimit),
                        {"abc", "abc\n", "日", "\xB0", "😀"});
  }
}

void expect_round_trip(const Writer& writer, const Reader& reader,
                       const std::vector<std::string_view>& names, const Strings& parts) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    Memory memory;
    Buffer out;
    Strings written;
    for (auto left = 1 + random() % 8; left > 0; --left) {
      std::vector<Value> values(names.size());
      for (Value& value : values) value = Value::text(memory.arena.copy(some_of(parts, 3, random)));
      const Value root = Value::map(names, values, memory);
      if (writer.write(root, {}, out).empty()) written.push_back(to_json(root));
    }
    ASSERT_EQ(read_pieces(reader, out.view(), 1 + random() % 30), written) << out.view();
  }
}

TEST(LineRoundTripTest, Text) {
  expect_round_trip(*make_text_writer(FieldPath::parse("/text"), false),
                    *make_text_reader({}, 1000), {"text"}, {"a", " ", "é", "\"", "\\", "\r", "\n"});
}

TEST(LineRoundTripTest, FixedWidth) {
  const std::vector<FixedColumn> columns{{"a", 3}, {"b", 5}};
  for (const bool line_ends : {true, false}) {
    expect_round_trip(*make_fixed_width_writer({columns, line_ends}),
                      *make_fixed_width_reader({columns}, 1000), {"a", "b"},
                      {"a", "b c", "é", "😀", "\"", "\t", "0", "1", "\n"});
  }
}

}  // namespace
}  // namespace headrace::test
