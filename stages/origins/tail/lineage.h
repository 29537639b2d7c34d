#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stages/origins/source/file_reader.h"
#include "stages/origins/tail/family.h"

namespace headrace::source {

// The files that bear one name in turn, as a log's do when it is rotated, and the place in them.
//
// A generation is known by its content, since it may be renamed, copied or compressed. Those after
// it are the rotated files that changed no earlier than it did, and then the live one.
class Lineage {
 public:
  // Gives null unless the file begins with what the position covers.
  using Open = std::function<std::unique_ptr<FileReader>(const FoundFile&, const Position&)>;

  struct Generation {
    FoundFile file;  // As it was last seen.
    Position position;
    std::uint64_t unread_bytes = 0;  // Of the file then.
    bool is_skipped = false;         // It is not to be read on.
    bool is_copy = false;            // No writer has it open.
  };

  // At the top of the live file. What is already rotated is left out.
  explicit Lineage(const Family& family);
  explicit Lineage(std::string_view saved);
  std::string save() const;

  const Generation& present() const { return present_; }
  const Identity& identity() const { return present_.file.status.identity; }
  bool has_read_anything() const { return present_.position.offset > present_.position.start; }
  const std::deque<Generation>& past() const { return past_; }
  Trail trail() const;
  // Whether it is one of the generations, as that was last seen.
  bool is_known(const FoundFile& file) const;

  // Finds the past generations again, and notes those that have grown. The rest depend on it.
  void recognise(const Family& family, const Open& open);
  struct Unreadable {
    std::string path;
    std::string why;
  };
  // Gives up one new rotated file that cannot be read, if there is one.
  std::optional<Unreadable> skip_unreadable(const Family& family);

  // For when the file that was being read begins as it did, which it may also do after a
  // truncation: the copy that shows there was one, at the position.
  std::unique_ptr<FileReader> find_copy(const Family& family, const Open& open) const;
  // The present generation, at the position. Null if it is gone.
  std::unique_ptr<FileReader> find(const Family& family, const Open& open) const;
  // Whether the present generation may have held more than is in `found`, which may be null.
  bool has_gap(const FileReader* found, const Family& family) const;
  void found_in(const FileReader& file, const Family& family);

  // For the present generation or a past one.
  void moved_in(const FileReader& file);
  // What is left in it, such as damage, is not looked at again unless it changes.
  void finish(const FileReader& file) { generation_of(file).unread_bytes = 0; }
  void skip_rest_of(const FileReader& file) { generation_of(file).is_skipped = true; }
  // For a file that another lineage has read up to there.
  void take_over(const Position& position) { present_.position = position; }

  // The generation after this one, if there is one yet. `found_as` is nothing if this one is gone.
  std::optional<FoundFile> next(const Family& family, std::optional<Identity> found_as) const;
  void turn_to(const FoundFile& file, const Family& family);

  std::int64_t missing_since = 0;

 private:
  Generation& generation_of(const FileReader& file);
  bool is_new(const FoundFile& file) const;
  bool is_whole_in(const FoundFile& archive) const;
  Generation* continued_in(const FoundFile& file, const Family& family, const Open& open);

  Generation present_;
  std::deque<Generation> past_;        // The latest few.
  std::string target_;                 // Where the live name led when it last had the present one.
  std::int64_t horizon_ = 0;           // When the generation before the present one ended.
  std::vector<FileStatus> unrelated_;  // To any past generation. Not saved.
};

}  // namespace headrace::source
