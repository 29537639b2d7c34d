#include "tests/support/files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "runtime/files/descriptor.h"

namespace headrace::test {
namespace {

void put_text(const fs::path& path, std::string_view text, std::ios::openmode mode) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path, mode);
  if (!(file << text << std::flush)) throw_errno("write", path);
}

std::vector<fs::path> files_below(const fs::path& folder, bool hidden) {
  std::vector<fs::path> files;
  if (!fs::exists(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    std::error_code renamed;
    if (!entry.is_regular_file(renamed)) continue;
    if (entry.path().filename().native().starts_with('.') == hidden) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

TempFolder::TempFolder() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "headrace-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_errno("make the folder", name);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void write_text(const fs::path& path, std::string_view text) {
  put_text(path, text, std::ios::trunc);
}

void append_text(const fs::path& path, std::string_view text) {
  put_text(path, text, std::ios::app);
}

std::string read_text(const fs::path& path) { return read_file(path); }

std::vector<fs::path> published_files(const fs::path& folder) { return files_below(folder, false); }

std::vector<fs::path> hidden_files(const fs::path& folder) { return files_below(folder, true); }

std::vector<std::string> published_texts(const fs::path& folder) {
  std::vector<std::string> texts;
  for (const fs::path& path : published_files(folder)) texts.push_back(read_text(path));
  return texts;
}

std::string published_text(const fs::path& folder) {
  std::string all;
  for (const std::string& text : published_texts(folder)) all += text;
  return all;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

}  // namespace headrace::test
