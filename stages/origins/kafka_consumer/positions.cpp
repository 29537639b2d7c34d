#include "stages/origins/kafka_consumer/positions.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <limits>

#include "runtime/json.h"
#include "runtime/log.h"

namespace headrace::kafka {
namespace {

// The time nearly tells it alone, so a few bytes are enough.
std::uint64_t digest_of(const rd_kafka_message_t& message) {
  constexpr std::size_t kBytes = 16;
  return XXH3_64bits_withSeed(message.payload, std::min(message.len, kBytes),
                              rd_kafka_message_timestamp(&message, nullptr) ^ message.len << 44U);
}

}  // namespace

Positions::Positions(Member& member, Options options, const SavedState& saved)
    : member_(member), options_(std::move(options)) {
  saved.each([&](std::string_view key, std::string_view value) {
    if (!key.starts_with(options_.key_prefix)) return;
    const Json mark = Json::parse(value);
    saved_[std::string(key.substr(options_.key_prefix.size()))] = {mark.at("next"), mark.at("last"),
                                                                   mark.at("digest")};
  });
}

void Positions::assign(const Offsets& group_offsets) {
  // Only at first: a partition that is added later holds nothing from before the start.
  const bool at_latest = std::exchange(options_.starts_at_latest, false);
  Offsets unread = group_offsets;
  std::erase_if(unread, [](const auto& entry) { return entry.second >= 0; });
  // librdkafka would find these itself, but half a second later.
  unread = offsets_at(at_latest ? Edge::End : Edge::Start, member_.client(), unread);
  Offsets starts;
  for (const auto& [partition, group_offset] : group_offsets) {
    Position position{partition,
                      partition.name(),
                      {.next = group_offset},
                      std::numeric_limits<std::int64_t>::max(),
                      group_offset};
    if (options_.ends) {
      const auto end = options_.ends->find(partition);
      position.end = end != options_.ends->end() ? end->second : 0;
    }
    if (const auto own = saved_.find(position.name);
        own != saved_.end() && own->second.next > group_offset) {
      position.mark = own->second;
      position.unconfirmed = position.mark.last >= 0;
      position.moved = !position.unconfirmed;
    } else if (group_offset < 0) {
      position.mark.next = unread.at(partition);
      position.moved = at_latest;
    }
    starts[partition] = position.unconfirmed ? position.mark.last : position.mark.next;
    assigned_.insert_or_assign(partition, std::move(position));
  }
  member_.accept_assignment(starts);
  for (auto& [partition, position] : assigned_) finish_if_at(position.mark.next, position);
}

void Positions::revoke(const Offsets& partitions) {
  for (const auto& [partition, offset] : partitions) assigned_.erase(partition);
  by_handle_.clear();
}

Positions::Position* Positions::position_of(const rd_kafka_message_t& message) {
  Position*& position = by_handle_[{message.rkt, message.partition}];
  if (position == nullptr) {
    const auto found = assigned_.find({rd_kafka_topic_name(message.rkt), message.partition});
    if (found != assigned_.end()) position = &found->second;
  }
  return position != nullptr && !position->done ? position : nullptr;
}

void Positions::confirm(Position& position, bool is_same) {
  position.unconfirmed = false;
  position.moved = true;
  if (is_same) return finish_if_at(position.mark.next, position);
  log(Level::Warning, member_.client().stage(),
      fmt::format("{} no longer holds what was read from it, so it is read as a new partition",
                  position.name));
  position.mark = {.next = position.group_offset};
  member_.seek(position.partition,
               position.group_offset < 0 ? RD_KAFKA_OFFSET_BEGINNING : position.group_offset);
}

void Positions::finish_if_at(std::int64_t offset, Position& position) {
  if (offset < position.end || position.unconfirmed || position.done) return;
  position.done = true;
  member_.pause(position.partition);
}

const std::string* Positions::take(const rd_kafka_message_t& message) {
  Position* position = position_of(message);
  if (position == nullptr) return nullptr;
  Mark& mark = position->mark;
  if (position->unconfirmed) {
    // If that message has expired, there is nothing to compare.
    const bool is_later = message.offset >= mark.next;
    confirm(*position,
            is_later || (message.offset == mark.last && digest_of(message) == mark.digest));
    if (!is_later) return nullptr;
  }
  const bool is_wanted = message.offset < position->end;
  if (is_wanted) {
    mark = {message.offset + 1, message.offset, digest_of(message)};
    position->moved = true;
    position->caught_up = false;
  }
  finish_if_at(message.offset + 1, *position);
  return is_wanted ? &position->name : nullptr;
}

void Positions::take_end_of_partition(const rd_kafka_message_t& notice) {
  Position* position = position_of(notice);
  if (position == nullptr) return;
  Mark& mark = position->mark;
  if (position->unconfirmed) {
    const bool is_same = notice.offset >= mark.next;
    confirm(*position, is_same);
    if (!is_same) return;
  }
  position->caught_up = true;
  // Past the markers of transactions, so that the group shows no lag.
  const std::int64_t reached = std::min(notice.offset, position->end);
  if (reached > mark.next && reached > 0) {
    mark.next = reached;
    position->moved = true;
  }
  finish_if_at(notice.offset, *position);
}

bool Positions::all_done() const {
  return std::ranges::all_of(assigned_, [](const auto& entry) { return entry.second.done; });
}

Offsets Positions::unfinished() const {
  Offsets offsets;
  for (const auto& [partition, position] : assigned_) {
    if (!position.done && !position.caught_up) offsets[partition] = position.mark.next;
  }
  return offsets;
}

Offsets Positions::save(StateWriter& state) {
  Offsets moved;
  for (auto& [partition, position] : assigned_) {
    if (!std::exchange(position.moved, false)) continue;
    const Mark& mark = saved_[position.name] = position.mark;
    state.put(options_.key_prefix + position.name,
              dump({{"next", mark.next}, {"last", mark.last}, {"digest", mark.digest}}));
    if (mark.next >= 0) moved[partition] = mark.next;
  }
  return moved;
}

}  // namespace headrace::kafka
