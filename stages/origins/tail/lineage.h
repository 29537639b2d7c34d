#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stages/origins/source/file_reader.h"

namespace headrace::source {

// The files that bear one name in turn, as a log's do when it is rotated, and the place in them.
//
// A generation is known by its content, since it may be renamed, copied or compressed. Those after
// it are the rotated files that changed no earlier than it did, and then the live one.
class Lineage {
 public:
  // Gives null unless the file begins with what the position covers.
  using Open = std::function<std::unique_ptr<FileReader>(const FoundFile&, const Position&)>;

  // The files that it may be, or go on with.
  struct Family {
    std::optional<FoundFile> live;
    std::vector<FoundFile> rotated;
    std::vector<FoundFile> strangers;  // Under any other name. They are never next.
  };

  // At the top of the live file. What is already rotated is left out.
  Lineage(const FoundFile& live, const std::vector<FoundFile>& rotated);
  explicit Lineage(std::string_view saved);
  std::string save() const;

  // The present generation, at the position. Null if it is gone.
  std::unique_ptr<FileReader> find(const Family& family, const Open& open) const;
  void moved_in(const FileReader& file);
  // The generation after this one, if there is one yet.
  std::optional<FoundFile> next(const Family& family, const Open& open) const;
  void turn_to(const FoundFile& file, const Family& family);

  const Identity& identity() const { return identity_; }
  const Position& position() const { return position_; }
  bool has_read_anything() const { return position_.offset > position_.start; }
  // What the present generation held beyond the position, when it was last seen.
  std::uint64_t unread_bytes() const { return unread_bytes_; }

  struct Past {
    Identity identity;
    Position end;  // At offset 0 if it was never read.
  };
  const std::deque<Past>& past() const { return past_; }
  // For a file that another lineage has read up to there.
  void take_over(const Position& position) { position_ = position; }

  std::int64_t missing_since = 0;

 private:
  bool is_past(const FoundFile& file, const Open& open) const;

  Identity identity_;
  Position position_;
  std::int64_t modified_ = 0;
  std::uint64_t unread_bytes_ = 0;
  std::deque<Past> past_;  // The latest few.
};

}  // namespace headrace::source
