#include "stages/origins/tail/lineage.h"

#include <algorithm>

#include "stages/origins/source/saved_fields.h"
#include "stages/origins/tail/copies.h"
#include "stages/origins/tail/rotated_names.h"

namespace headrace::source {
namespace {

using Generation = Lineage::Generation;

constexpr std::size_t kMostPast = 16;

template <typename G, typename Visit>
void with_fields(G& generation, Visit visit) {
  auto& status = generation.file.status;
  auto& at = generation.position;
  visit(status.identity.inode, status.identity.born, status.size, status.modified,
        generation.file.path, generation.unread_bytes, generation.is_skipped, generation.is_copy,
        at.offset, at.line, at.digest, at.decoder_state, at.head_bytes, at.head_ending,
        at.after_unterminated_line, at.start, at.context);
}

Json generation_to_json(const Generation& generation) {
  Json list = Json::array();
  with_fields(generation, [&](const auto&... field) { save_fields(list, field...); });
  return list;
}

Generation generation_from_json(const Json& list) {
  Generation generation;
  with_fields(generation, [&](auto&... field) { load_fields(list, 0, field...); });
  return generation;
}

// `time`, as exactly as `file` could have kept it: bzip2 keeps only the seconds.
std::int64_t as_kept_by(const FoundFile& file, std::int64_t time) {
  constexpr std::int64_t kSecond = 1'000'000'000;
  return file.status.modified % kSecond == 0 ? time - time % kSecond : time;
}

bool is_since(const FoundFile& file, std::int64_t time) {
  return file.status.modified >= as_kept_by(file, time);
}

bool is_as_seen(const FoundFile& file, const Generation& generation) {
  const FileStatus& seen = generation.file.status;
  return file.status.identity == seen.identity && file.status.size == seen.size &&
         file.status.modified == seen.modified;
}

bool ends_at(const FoundFile& file, const Position& position, const Lineage::Open& open) {
  const std::unique_ptr<FileReader> reader = open(file, position);
  Chunk unused;
  try {
    return reader && reader->read(unused, Rest::More) != Step::Chunk;
  } catch (const FormatError&) {
    return false;  // It is reported when the file is read.
  }
}

Generation unread(const FoundFile& file) {
  return {.file = file, .unread_bytes = file.status.size};
}
Generation skipped(const FoundFile& file) { return {.file = file, .is_skipped = true}; }

}  // namespace

Lineage::Lineage(const Family& family)
    : present_(unread(*family.live)),
      target_(family.target),
      horizon_(family.live->status.modified) {
  for (const Relative& file : family.others) {
    if (is_since(file, horizon_)) past_.push_back(skipped(file));
  }
}

Lineage::Lineage(std::string_view saved) {
  const Json json = Json::from_cbor(saved);
  present_ = generation_from_json(json.at("present"));
  for (const Json& entry : json.at("past")) past_.push_back(generation_from_json(entry));
  target_ = json.at("target");
  horizon_ = json.at("horizon");
  missing_since = json.at("missing_since");
}

std::string Lineage::save() const {
  Json past = Json::array();
  for (const Generation& one : past_) past.push_back(generation_to_json(one));
  return to_cbor({{"present", generation_to_json(present_)},
                  {"past", std::move(past)},
                  {"target", target_},
                  {"horizon", horizon_},
                  {"missing_since", missing_since}});
}

Trail Lineage::trail() const {
  Trail trail{identity(), target_, {present_.file}};
  for (const Generation& one : past_) trail.files.push_back(one.file);
  return trail;
}

// An identity is not enough, since `cp` writes over a file in place.
bool Lineage::is_known(const FoundFile& file) const {
  return is_as_seen(file, present_) ||
         std::ranges::any_of(past_, [&](const Generation& one) { return is_as_seen(file, one); });
}

bool Lineage::is_new(const FoundFile& file) const {
  return is_since(file, present_.file.status.modified) && file.status.size > 0 && !is_known(file) &&
         why_unreadable(file).empty();
}

// Its time shows that nothing came after what was read.
bool Lineage::is_whole_in(const FoundFile& archive) const {
  return has_compressed_name(archive.path) && present_.unread_bytes == 0 &&
         archive.status.modified == present_.file.status.modified;
}

// The past generation that `file` holds, now that it has grown or been compressed.
Generation* Lineage::continued_in(const FoundFile& file, const Family& family, const Open& open) {
  Generation* best = nullptr;
  for (Generation& one : past_) {
    const FileStatus& seen = one.file.status;
    const bool is_same = file.status.identity == seen.identity;
    if (!is_same && (!has_compressed_name(file.path) || !is_since(file, seen.modified) ||
                     family.other(seen.identity) != nullptr))
      continue;
    const bool is_readable = why_unreadable(file).empty();
    // A compressor keeps the time of the last write.
    if (!is_same && file.status.modified == as_kept_by(file, seen.modified) &&
        (one.is_skipped ||
         (is_readable ? ends_at(file, one.position, open) : one.unread_bytes == 0))) {
      one.is_skipped |= !is_readable;
      return &one;
    }
    const bool has_proof = !one.is_skipped && (is_same || one.position.offset > 0);
    if (is_readable && has_proof &&
        (best == nullptr || one.position.offset > best->position.offset) &&
        open(file, one.position))
      best = &one;
  }
  if (best == nullptr) return nullptr;
  // Generations may start alike, so it is the one of which it has most.
  const bool is_present = has_read_anything() &&
                          present_.position.offset >= best->position.offset && is_new(file) &&
                          open(file, present_.position);
  if (is_present || is_backup(file, family, identity())) return nullptr;
  best->unread_bytes = file.status.size;  // At most.
  return best;
}

void Lineage::recognise(const Family& family, const Open& open) {
  std::vector<FileStatus> unrelated;
  for (const Relative& file : family.others) {
    if (file.kind == Relative::Kind::Neighbour || file.status.identity == identity()) continue;
    const auto known =
        std::ranges::find_if(past_, [&](const Generation& one) { return is_as_seen(file, one); });
    if (known != past_.end()) {
      known->file.path = file.path;
    } else if (Generation* const one = std::ranges::contains(unrelated_, file.status)
                                           ? nullptr
                                           : continued_in(file, family, open)) {
      one->file = file;
    } else if (is_since(file, horizon_)) {
      unrelated.push_back(file.status);
    }
  }
  unrelated_ = std::move(unrelated);
}

std::optional<Lineage::Unreadable> Lineage::skip_unreadable(const Family& family) {
  for (const Relative& file : family.others) {
    if (file.kind != Relative::Kind::Rotated || file.status.identity == identity() ||
        !is_since(file, horizon_) || file.status.size == 0 || is_known(file))
      continue;
    std::string why = why_unreadable(file);
    if (why.empty()) continue;
    past_.push_back(skipped(file));
    if (!is_whole_in(file)) return Unreadable{file.path, std::move(why)};
  }
  return std::nullopt;
}

std::unique_ptr<FileReader> Lineage::find_copy(const Family& family, const Open& open) const {
  const Relative* const renamed = family.other(identity());
  for (const Relative& file : family.others) {
    // A copy comes before the truncation, though perhaps in the same tick of the clock.
    if (renamed != nullptr && &file >= renamed &&
        (&file == renamed || file.status.modified > renamed->status.modified ||
         !looks_copied(file.status)))
      continue;
    const bool may_be_copy = file.kind == Relative::Kind::Rotated ||
                             (file.kind == Relative::Kind::Stranger && has_read_anything() &&
                              file.status.identity.born >= present_.file.status.modified);
    if (!may_be_copy || !is_new(file) || is_backup(file, family, identity())) continue;
    if (auto reader = open(file, present_.position)) return reader;
  }
  return nullptr;
}

std::unique_ptr<FileReader> Lineage::find(const Family& family, const Open& open) const {
  if (const Relative* const same = family.other(identity())) {
    if (auto reader = open(*same, present_.position)) {
      const bool may_be_cut = !present_.is_copy && same->kind == Relative::Kind::Rotated;
      auto copy = may_be_cut ? find_copy(family, open) : nullptr;
      return copy ? std::move(copy) : std::move(reader);
    }
  }
  std::unique_ptr<FileReader> backup;
  for (const Relative& file : family.others) {
    if (!has_read_anything() || !is_new(file)) continue;
    auto reader = open(file, present_.position);
    if (reader && !is_backup(file, family, identity())) return reader;
    if (reader) backup = std::move(reader);
  }
  // An editor saves a file by replacing it.
  const bool may_be_live =
      family.is_live(identity()) ||
      (family.live && has_read_anything() && is_since(*family.live, present_.file.status.modified));
  auto reader = may_be_live ? open(*family.live, present_.position) : nullptr;
  return reader ? std::move(reader) : std::move(backup);
}

bool Lineage::has_gap(const FileReader* found, const Family& family) const {
  if (found != nullptr && !found->is_compressed() && !has_compressed_name(present_.file.path) &&
      found->status().size < present_.file.status.size)
    return true;
  if (found != nullptr) {
    // A first line is no proof that a file which is no copy goes on from the old one.
    const Identity& other = found->status().identity;
    const bool is_original =
        family.is_live(other) ||
        (!family.is_live(identity()) && !found->is_compressed() && !looks_copied(found->status()));
    if (other == identity() || !is_original || present_.position.line > 2) return false;
  }
  if (present_.is_copy && present_.unread_bytes == 0) return false;
  return std::ranges::none_of(family.others, [&](const Relative& file) {
    // With nothing read, there is no telling it from the next one.
    return file.kind == Relative::Kind::Rotated &&
           (is_whole_in(file) || (!has_read_anything() && is_new(file)));
  });
}

void Lineage::found_in(const FileReader& file, const Family& family) {
  const bool is_live = family.is_live(file.status().identity);
  if (is_live) target_ = family.target;
  present_.is_copy = !is_live && (present_.is_copy || file.status().identity != identity());
  present_.file = {file.path(), file.status()};
  missing_since = 0;
  moved_in(file);
}

Generation& Lineage::generation_of(const FileReader& file) {
  if (file.status().identity == identity()) return present_;
  return *std::ranges::find_if(past_, [&](const Generation& one) {
    return !one.is_skipped && one.file.status.identity == file.status().identity;
  });
}

void Lineage::moved_in(const FileReader& file) {
  Generation& generation = generation_of(file);
  generation.file.status = file.status();
  generation.position = file.position();
  // A decompressor may have taken in all of a file long before it has given it out.
  const std::uint64_t left = file.status().size - std::min(file.status().size, file.file_offset());
  generation.unread_bytes = file.is_compressed() && !file.at_end() ? std::max(left, 1UL) : left;
}

std::optional<FoundFile> Lineage::next(const Family& family,
                                       std::optional<Identity> found_as) const {
  for (const Relative& file : family.others) {
    if (file.kind == Relative::Kind::Rotated && file.status.identity != found_as && is_new(file) &&
        !is_backup(file, family, identity()))
      return file;
  }
  return family.live;
}

void Lineage::turn_to(const FoundFile& file, const Family& family) {
  std::erase_if(past_, [&](const Generation& one) {
    return one.file.status.identity == identity() ||
           one.file.status.identity == file.status.identity;
  });
  // A file that was truncated or written over keeps its identity, so that is not past.
  Generation ended = std::exchange(present_, unread(file));
  Identity& ended_as = ended.file.status.identity;
  if (family.is_live(ended_as) || ended_as == identity()) ended_as = {};
  missing_since = 0;
  horizon_ = ended.file.status.modified;
  past_.push_back(std::move(ended));
  while (past_.size() > kMostPast && !is_since(past_.front().file, horizon_)) past_.pop_front();
  if (family.is_live(identity())) target_ = family.target;
}

}  // namespace headrace::source
