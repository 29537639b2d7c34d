#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::test {

namespace fs = std::filesystem;

// A new, empty folder that is deleted with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

// Both make any missing folders.
void write_text(const fs::path& path, std::string_view text);
void append_text(const fs::path& path, std::string_view text);
std::string read_text(const fs::path& path);

// The files below `folder`, sorted by path: those with their final name, and those without.
std::vector<fs::path> published_files(const fs::path& folder);
std::vector<fs::path> hidden_files(const fs::path& folder);
// The text of each published file, and all of it joined.
std::vector<std::string> published_texts(const fs::path& folder);
std::string published_text(const fs::path& folder);

// Without their line ends.
std::vector<std::string> lines_of(std::string_view text);

}  // namespace headrace::test
