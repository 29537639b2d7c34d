#include "stages/origins/source/folder_scanner.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <poll.h>
#include <sys/inotify.h>

#include <algorithm>
#include <array>

#include "runtime/files/hive_names.h"

namespace headrace::source {
namespace {

bool is_in_progress(std::string_view name) {
  return name.starts_with('.') || name.starts_with('_');
}

// A partition's field may have a name such as `_id`, and a varying `path` may start one with null.
bool is_hidden_folder(std::string_view name) {
  return name.starts_with('.') ||
         (is_in_progress(name) && !hive::parse_folder(name) && !name.starts_with(hive::kNullName));
}

}  // namespace

bool FolderScanner::matches(const std::string& name) const {
  return !is_in_progress(name) && ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

void FolderScanner::check_root() const {
  std::error_code error;
  const std::filesystem::directory_iterator entries(root, error);
  if (error) throw std::system_error(error, "cannot read the folder " + root.native());
}

void FolderScanner::exclude_own_output(const std::vector<OutputFolder>& outputs) {
  for (const OutputFolder& output : outputs) {
    excluded.insert(output.root);
    std::error_code missing;
    const bool is_same = output.root == root || equivalent(output.root, root, missing);
    if (is_same && matches(output.sample_name) && (!output.has_subfolders || subfolders)) {
      throw std::runtime_error(
          fmt::format("the pipeline would read its own output in {}; write to another folder",
                      output.root.native()));
    }
  }
}

// Without a notifier, as when the user's limit of them is reached, the timed scans still work.
void FolderScanner::start_watching() {
  notifier_ = Descriptor(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
}

std::vector<FoundFile> FolderScanner::scan_all() {
  std::vector<FoundFile> files;
  ignored_ = 0;
  watched_.clear();
  undecided_.clear();
  scan(root, judge ? Verdict::Undecided : Verdict::Take, files);
  return files;
}

// For changes that no notification tells of, as on a network share. At most 1% of a core.
std::chrono::steady_clock::time_point FolderScanner::next_scan(
    std::chrono::steady_clock::time_point start) {
  using Clock = std::chrono::steady_clock;
  return start + std::max<Clock::duration>(std::chrono::seconds(2), 100 * (Clock::now() - start));
}

void FolderScanner::scan(const std::filesystem::path& folder, Verdict verdict,
                         std::vector<FoundFile>& files) {
  if (verdict == Verdict::Undecided) verdict = judge(folder.lexically_relative(root));
  if (verdict == Verdict::Skip) return;
  if (notifier_) {
    constexpr auto kEvents = IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_ATTRIB;
    const int watch = ::inotify_add_watch(notifier_.get(), folder.c_str(), kEvents);
    if (verdict == Verdict::Take) watched_[watch] = folder;
  }
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder, error);
  if (error && (folder == root || error != std::errc::no_such_file_or_directory)) {
    throw std::system_error(error, "cannot read the folder " + folder.native());
  }
  for (const std::filesystem::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (entry.is_directory(error)) {
      const bool wanted = subfolders && !is_hidden_folder(name) && !entry.is_symlink(error);
      if (wanted && !excluded.contains(entry.path())) scan(entry.path(), verdict, files);
    } else if (!matches(name)) {
      ++ignored_;
    } else if (verdict == Verdict::Undecided) {
      ++ignored_;
      undecided_ = entry.path();
    } else if (const std::optional<FileStatus> status = status_of(entry.path())) {
      files.push_back({entry.path(), *status});
    }
  }
}

bool FolderScanner::take_changes(std::set<std::string>& paths) {
  bool complete = true;
  alignas(inotify_event) std::array<char, 16'384> buffer;
  ssize_t size = 0;
  while (notifier_ && (size = ::read(notifier_.get(), buffer.data(), buffer.size())) > 0) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(at);
      at += sizeof event + event.len;
      const auto folder = watched_.find(event.wd);
      if ((event.mask & IN_ISDIR) != 0) {
        complete &= !subfolders;
      } else if ((event.mask & IN_Q_OVERFLOW) != 0) {
        complete = false;
      } else if (folder != watched_.end() && event.len > 0 && matches(event.name)) {
        paths.insert(folder->second / event.name);
      }
    }
  }
  return complete;
}

void FolderScanner::wait(std::chrono::milliseconds longest, const StopSignal* stop) const {
  std::array<pollfd, 2> sources{
      {{notifier_.get(), POLLIN, 0}, {stop != nullptr ? stop->descriptor() : -1, POLLIN, 0}}};
  ::poll(sources.data(), sources.size(),
         static_cast<int>(std::clamp<long>(longest.count(), 0, 60'000)));
}

}  // namespace headrace::source
