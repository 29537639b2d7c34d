#include "expr/secrets.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tests/expr/evaluate.h"

// Secrets are remembered for the whole process, so these use values that no other test prints.
namespace headrace::expr_test {
namespace {

namespace fs = std::filesystem;

TEST(Secrets, AShortOneDoesNotBreakUpALongerOne) {
  remember_secret("kiwi-7");
  remember_secret("ripe-kiwi-7-pie");
  remember_secret("");
  EXPECT_EQ(hide_secrets("a ripe-kiwi-7-pie, xkiwi-7x"), "a [hidden], x[hidden]x");
}

TEST(Secrets, AVeryShortOneIsHiddenOnlyAsAWord) {
  remember_secret("zq§");
  EXPECT_EQ(hide_secrets("zq§ azq§ zq§1 'zq§'"), "[hidden] azq§ zq§1 '[hidden]'");
}

TEST(Secrets, ComeFromTheEnvironment) {
  setenv("HEADRACE_EXPR_TOKEN", "plum-token\xFF", 1);
  EXPECT_EQ(evaluate("${env:get('HEADRACE_EXPR_TOKEN')}"), "\"plum-token\uFFFD\"");
  EXPECT_EQ(hide_secrets("is plum-token\uFFFD"), "is [hidden]");
  EXPECT_TRUE(
      refusal("${env:get('HEADRACE_EXPR_TOKEN') * 2}").ends_with("'[hidden]' is not a number | "));

  unsetenv("HEADRACE_EXPR_TOKEN");
  EXPECT_NE(refusal("${record.a == env:get('HEADRACE_EXPR_TOKEN')}").find("is not set"),
            std::string::npos);
  EXPECT_EQ(evaluate("${env:getOrDefault('HEADRACE_EXPR_TOKEN', 'plain-pear')}"),
            R"("plain-pear")");
  EXPECT_EQ(hide_secrets("plain-pear"), "plain-pear");
}

TEST(Secrets, ComeFromAFileThatOnlyItsOwnerMayOpen) {
  const Scope scope{.folder = fs::path(testing::TempDir()) /
                              ("headrace-expr-" + std::to_string(getpid()))};
  fs::create_directory(scope.folder);
  std::ofstream(scope.folder / "key") << " fig-password\n";
  fs::permissions(scope.folder / "key", fs::perms(0640));
  EXPECT_EQ(evaluate("${runtime:loadResourceRaw('key', false)}", "{}", scope),
            R"(" fig-password\n")");
  EXPECT_TRUE(refusal("${runtime:loadResource('key', true)}", scope).ends_with("chmod 600 on it."));
  EXPECT_TRUE(
      refusal("${runtime:loadResource('no', false)}", scope).starts_with("'no' | cannot read"));
  EXPECT_EQ(hide_secrets("fig-password"), "fig-password");

  fs::permissions(scope.folder / "key", fs::perms(0600));
  EXPECT_EQ(evaluate("${runtime:loadResource('key', true)}", "{}", scope), R"("fig-password")");
  EXPECT_EQ(hide_secrets("fig-password"), kHidden);
  fs::remove_all(scope.folder);
}

}  // namespace
}  // namespace headrace::expr_test
