// The table in docs/architecture.md is the rule: a folder includes only from those above it.
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <set>

#include "tests/support/files.h"

namespace headrace::test {
namespace {

std::vector<std::string> captures(const RE2& pattern, const fs::path& file) {
  const std::string text = read_text(file);
  std::vector<std::string> found;
  re2::StringPiece rest(text);
  for (std::string one; RE2::FindAndConsume(&rest, pattern, &one);) found.push_back(one);
  return found;
}

TEST(Layers, FoldersDependOneWay) {
  const fs::path root = HEADRACE_SOURCE_DIR;
  const RE2 row(R"((?m)^\| `(\w+)/` \|)");
  const RE2 include(R"((?m)^#include "([^"/]+)/)");
  std::set<std::string> allowed;
  for (const std::string& folder : captures(row, root / "docs/architecture.md")) {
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

}  // namespace
}  // namespace headrace::test
