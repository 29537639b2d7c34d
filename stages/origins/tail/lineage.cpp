#include "stages/origins/tail/lineage.h"

#include <algorithm>

#include "stages/origins/source/saved_fields.h"
#include "stages/origins/tail/rotated_names.h"

namespace headrace::source {
namespace {

constexpr std::size_t kMostPast = 16;

template <typename P, typename Visit>
void with_fields(P& at, Visit visit) {
  visit(at.offset, at.line, at.digest, at.decoder_state, at.head_bytes, at.head_ending,
        at.after_unterminated_line, at.start, at.context);
}

Json to_json(const Identity& identity, const Position& position) {
  Json list = Json::array({identity.inode, identity.born});
  with_fields(position, [&](const auto&... field) { save_fields(list, field...); });
  return list;
}

void from_json(const Json& list, Identity& identity, Position& position) {
  with_fields(position, [&](auto&... field) {
    load_fields(list, 0, identity.inode, identity.born, field...);
  });
}

// Within one tick of the clock, `log.2` comes before `log.1`.
bool is_older(const FoundFile& a, const FoundFile& b) {
  return std::tuple(a.status.modified, a.status.identity.born, b.path.size(),
                    std::string_view(b.path)) < std::tuple(b.status.modified,
                                                           b.status.identity.born, a.path.size(),
                                                           std::string_view(a.path));
}

}  // namespace

Lineage::Lineage(const FoundFile& live, const std::vector<FoundFile>& rotated)
    : identity_(live.status.identity),
      modified_(live.status.modified),
      unread_bytes_(live.status.size) {
  for (const FoundFile& file : rotated) {
    if (file.status.modified >= modified_) past_.push_back({file.status.identity});
  }
}

Lineage::Lineage(std::string_view saved) {
  const Json json = Json::from_cbor(saved);
  from_json(json.at("at"), identity_, position_);
  modified_ = json.at("modified");
  unread_bytes_ = json.at("unread");
  missing_since = json.at("missing_since");
  for (const Json& entry : json.at("past")) {
    Past& past = past_.emplace_back();
    from_json(entry, past.identity, past.end);
  }
}

std::string Lineage::save() const {
  Json past = Json::array();
  for (const Past& one : past_) past.push_back(to_json(one.identity, one.end));
  return to_cbor({{"at", to_json(identity_, position_)},
                  {"modified", modified_},
                  {"unread", unread_bytes_},
                  {"missing_since", missing_since},
                  {"past", std::move(past)}});
}

std::unique_ptr<FileReader> Lineage::find(const Family& family, const Open& open) const {
  const bool is_live = family.live && family.live->status.identity == identity_;
  // With nothing read, only a newer copy shows that the live file was truncated.
  if (is_live && !has_read_anything() && next(family, open)->path != family.live->path)
    return nullptr;

  std::vector<FoundFile> files = family.rotated;
  files.insert(files.end(), family.strangers.begin(), family.strangers.end());
  std::ranges::sort(files, is_older);
  if (family.live) files.push_back(*family.live);  // An editor saves a file by replacing it.
  std::ranges::stable_partition(
      files, [&](const FoundFile& file) { return file.status.identity == identity_; });
  for (const FoundFile& file : files) {
    const bool may_be_copy = has_read_anything() && file.status.modified >= modified_ &&
                             !std::ranges::contains(past_, file.status.identity, &Past::identity);
    if (file.status.identity != identity_ && !may_be_copy) continue;
    if (auto reader = open(file, position_)) return reader;
  }
  return nullptr;
}

void Lineage::moved_in(const FileReader& file) {
  identity_ = file.status().identity;
  position_ = file.position();
  modified_ = file.status().modified;
  unread_bytes_ = file.status().size - std::min(file.status().size, file.file_offset());
  missing_since = 0;
}

bool Lineage::is_past(const FoundFile& file, const Open& open) const {
  const auto is_same = [&](const Past& past) {
    if (past.identity == file.status.identity) return true;
    if (past.end.offset == past.end.start || !has_compressed_name(file.path)) return false;
    // It may have been compressed after it was read. A longer file only starts alike.
    const std::unique_ptr<FileReader> copy = open(file, past.end);
    Chunk unused;
    return copy && copy->read(unused, Rest::More) == Step::End;
  };
  return is_same({identity_, position_}) || std::ranges::any_of(past_, is_same);
}

std::optional<FoundFile> Lineage::next(const Family& family, const Open& open) const {
  std::vector<FoundFile> rotated = family.rotated;
  std::ranges::sort(rotated, is_older);
  for (const FoundFile& file : rotated) {
    if (file.status.modified >= modified_ && file.status.size > 0 && !is_past(file, open))
      return file;
  }
  return family.live;
}

void Lineage::turn_to(const FoundFile& file, const Family& family) {
  // A truncated file keeps its identity, so that is not past.
  const bool was_truncated = family.live && family.live->status.identity == identity_;
  past_.push_back({was_truncated ? Identity() : identity_, position_});
  if (past_.size() > kMostPast) past_.pop_front();
  identity_ = file.status.identity;
  position_ = {};
  modified_ = file.status.modified;
  unread_bytes_ = file.status.size;
}

}  // namespace headrace::source
