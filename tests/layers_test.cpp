// The table in docs/architecture.md is the rule: a folder includes only from those above it.
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "tests/support/files.h"

namespace headrace::test {
namespace {

constexpr const char* kRow = R"((?m)^\| `(\w+)/` \|)";

std::vector<std::string> captures(const RE2& pattern, const fs::path& file) {
  const std::string text = read_text(file);
  std::vector<std::string> found;
  re2::StringPiece rest(text);
  for (std::string one; RE2::FindAndConsume(&rest, pattern, &one);) found.push_back(one);
  return found;
}

TEST(Layers, FoldersDependOneWay) {
  const fs::path root = HEADRACE_SOURCE_DIR;
  const RE2 include(R"((?m)^#include "([^"/]+)/)");
  std::set<std::string> allowed;
  for (const std::string& folder : captures(kRow, root / "docs/architecture.md")) {
    allowed.insert(folder);
    for (const fs::path& file : published_files(root / folder)) {
      if (file.extension() != ".h" && file.extension() != ".cpp") continue;
      for (const std::string& used : captures(include, file))
        EXPECT_TRUE(allowed.contains(used)) << file << " includes from " << used << "/";
    }
  }
  for (const std::string& library :
       captures(RE2(R"(add_subdirectory\((\w+)\))"), root / "CMakeLists.txt"))
    EXPECT_TRUE(allowed.contains(library) || library == "tests") << library << " has no row";
}

TEST(Layers, SubfoldersFormNoCircle) {
  const fs::path root = HEADRACE_SOURCE_DIR;
  const RE2 include(R"((?m)^#include "(\w+/\w+)/)");
  std::map<std::string, std::set<std::string>> uses;
  for (const std::string& folder : captures(kRow, root / "docs/architecture.md")) {
    for (const fs::path& file : published_files(root / folder)) {
      const fs::path below = file.lexically_relative(root / folder);
      if (!below.has_parent_path()) continue;
      const std::string subfolder = folder / *below.begin();
      uses[subfolder].insert_range(captures(include, file));
      uses[subfolder].erase(subfolder);
    }
  }
  const auto is_left = [&](const std::string& subfolder) { return uses.contains(subfolder); };
  const auto stands_alone = [&](const auto& entry) {
    return std::ranges::none_of(entry.second, is_left);
  };
  ASSERT_FALSE(uses.empty());
  while (std::erase_if(uses, stands_alone) > 0) {
  }
  EXPECT_TRUE(uses.empty()) << "in or above a circle: " << ::testing::PrintToString(uses);
}

}  // namespace
}  // namespace headrace::test
