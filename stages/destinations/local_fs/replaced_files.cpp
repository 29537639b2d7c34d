#include "stages/destinations/local_fs/replaced_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "record/text.h"
#include "runtime/files/hive_names.h"
#include "runtime/log.h"

namespace headrace::local_fs {
namespace {

namespace fs = std::filesystem;

// Other programs escape other characters, so one partition can have several spellings.
fs::path in_our_spelling(const fs::path& folders) {
  fs::path result;
  for (const fs::path& folder : folders) {
    if (const std::optional<hive::Key> key = hive::parse_folder(folder.native())) {
      std::string name;
      hive::append_escaped(text::fold(key->name), name);
      name += '=';
      hive::append_escaped(key->value.value_or(""), name);
      result /= name;
    } else if (folder != ".") {
      result /= folder;
    }
  }
  return result;
}

class Search {
 public:
  Search(const Table& table, const OutputFiles& files, const FileClaims& claims,
         std::span<const OutputFolder> outputs)
      : table_(table), options_(table.options), files_(files), claims_(claims), outputs_(outputs) {}

  std::vector<fs::path> run() {
    for (const fs::path& target : files_.staged_targets()) add_target(target);
    if (fs::is_directory(options_.root)) visit(options_.root, {});
    if (!left_.empty()) {
      log(Level::Warning, table_.stage,
          fmt::format("{} file(s) stay beside the result, since they are not known to be part of "
                      "the table, such as {}",
                      left_.size(), left_.front().native()));
    }
    return std::move(replaced_);
  }

 private:
  void add_target(const fs::path& target) {
    refuse_input(target);
    // Once the swap is committed there is no way back, so it must not be one that cannot be done.
    if (fs::is_directory(target))
      throw std::runtime_error(target.native() + " is a folder, and cannot be replaced by a file");
    fs::path existing = target.parent_path();
    while (!fs::exists(existing)) existing = existing.parent_path();
    refuse_unwritable(existing);

    targets_.insert(target);
    fs::path folder = in_our_spelling(target.parent_path().lexically_relative(options_.root));
    written_.insert(folder);
    for (; !folder.empty(); folder = folder.parent_path()) on_the_way_.insert(folder);
  }

  void visit(const fs::path& folder, const fs::path& relative) {
    const bool is_in_scope = table_.is_replaced_whole || written_.contains(relative);
    const bool is_of_table = !table_.is_replaced_whole || has_the_tables_keys(relative);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (entry.path().filename().native().starts_with('.')) continue;
      if (entry.is_directory()) {
        enter(entry, relative / in_our_spelling(entry.path().filename()));
      } else if (is_in_scope && !targets_.contains(entry.path()) &&
                 is_replaced(entry.path(), is_of_table)) {
        refuse_input(entry.path());
        refuse_unwritable(folder);
        replaced_.push_back(entry.path());
      }
    }
  }

  void enter(const fs::directory_entry& entry, const fs::path& relative) {
    const bool is_wanted = table_.is_replaced_whole
                               ? hive::parse_folder(relative.filename().native()).has_value()
                               : on_the_way_.contains(relative);
    if (!is_wanted || std::ranges::contains(outputs_, entry.path(), &OutputFolder::root)) return;
    if (!entry.is_symlink()) return visit(entry.path(), relative);
    if (table_.is_replaced_whole && table_.partition_by.empty()) return;
    throw std::runtime_error(entry.path().native() +
                             " is a link, and files are never deleted through one");
  }

  bool has_the_tables_keys(const fs::path& relative) const {
    return std::ranges::equal(hive::parse_path(relative.native()), table_.partition_by,
                              [](const hive::Key& key, const FieldPath& field) {
                                return key.name == text::fold(field.name()->text());
                              });
  }

  bool is_replaced(const fs::path& path, bool is_of_table) {
    const std::string name = path.filename();
    const fs::path plain = without_compression(name);
    const std::string stem = plain.stem();
    const std::optional<OutputFiles::Name> ours = OutputFiles::parse_name(stem);
    if (ours && files_.wrote_earlier(ours->writer_id)) return true;
    if (ours && claims_.writer_ids.contains(ours->writer_id)) return false;

    const bool is_partitioned = !table_.partition_by.empty();
    // One named file shares its folder with anything.
    if (!options_.file_name.empty() && !is_partitioned) return false;
    const bool is_data = name == options_.file_name ||
                         plain.extension() == fmt::format(".{}", options_.writer->extension());
    if (!is_data || (!ours && name.starts_with('_'))) return false;
    // A partition's folder holds nothing but the table, whoever wrote it. Any other folder may.
    if (is_of_table && (ours ? ours->prefix == options_.prefix : is_partitioned)) return true;
    left_.push_back(path);
    return false;
  }

  void refuse_input(const fs::path& path) const {
    if (!claims_.is_input(path)) return;
    throw std::runtime_error(
        fmt::format("'{}' would replace {}, which the pipeline reads; write to another folder",
                    table_.stage, path.native()));
  }

  static void refuse_unwritable(const fs::path& folder) {
    if (::access((folder / ".").c_str(), W_OK | X_OK) != 0) throw_errno("write to", folder);
  }

  const Table& table_;
  const RollingOptions& options_;
  const OutputFiles& files_;
  const FileClaims& claims_;
  std::span<const OutputFolder> outputs_;

  std::set<fs::path> targets_;
  // From the root, in our spelling: the folders of the targets, and those with all above them.
  std::set<fs::path> written_;
  std::set<fs::path> on_the_way_;
  std::vector<fs::path> replaced_;
  std::vector<fs::path> left_;
};

}  // namespace

std::vector<fs::path> find_replaced_files(const Table& table, const OutputFiles& files,
                                          const FileClaims& claims,
                                          std::span<const OutputFolder> outputs) {
  return Search(table, files, claims, outputs).run();
}

std::string_view without_compression(std::string_view name) {
  for (const Compression compression : {Compression::Gzip, Compression::Zstd}) {
    if (name.ends_with(extension_of(compression)))
      return name.substr(0, name.size() - extension_of(compression).size());
  }
  return name;
}

}  // namespace headrace::local_fs
