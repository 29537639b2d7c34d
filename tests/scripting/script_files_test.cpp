#include "tests/scripting/python_test.h"

namespace headrace::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;

constexpr const char* kApply = R"(import helper
from sdc import output, records
for record in records:
    record.value['n'] = helper.change(record.value['n'])
    output.write(record)
)";

class ScriptFilesTest : public PythonTest {
 protected:
  void file(const fs::path& name, const std::string& text) { write_text(folder / name, text); }
  static std::string stage(const std::string& settings) { return "type: python\n" + settings; }

  std::string complaint_about(const std::string& settings) {
    save(Chain{.stages = {stage(settings)}}.yaml());
    const Exit exit = headrace({"validate", "pipeline.yaml"});
    EXPECT_NE(exit.code, 0);
    return exit.out + exit.err;
  }

  // Returns its site-packages.
  fs::path make_venv(const std::string& name) {
    ChildProcess maker({"/usr/bin/python3", "-m", "venv", "--without-pip", name}, folder.path());
    EXPECT_EQ(maker.wait(), 0) << maker.err();
    return fs::directory_iterator(folder / name / "lib")->path() / "site-packages";
  }
};

TEST_F(ScriptFilesTest, AllThreeScriptsCanBeFiles) {
  file("code/start.py", "\xEF\xBB\xBFstate['sum'] = 0");
  file("code/add.py", "state['sum'] += record.value['n']\noutput.write(record)");
  file("code/end.py", "print(state['sum'], __file__)");
  const Ran ran = run({.stages = {stage("mode: record\ninit_file: code/start.py\n"
                                        "script_file: code/add.py\ndestroy_file: code/end.py")}});
  EXPECT_EQ(seen(), "1 0 2 0 3");
  EXPECT_THAT(ran.log, HasSubstr("6 " + (folder / "code/end.py").string()));
}

TEST_F(ScriptFilesTest, AChangedFileIsAChangedPipeline) {
  file("main.py", "for record in records: output.write(record)");
  save(Chain{.stages = {stage("script_file: main.py")}}.yaml());
  headrace({"run", "pipeline.yaml"});
  EXPECT_THAT(headrace({"run", "pipeline.yaml"}).err, HasSubstr("has not changed"));
  file("main.py", "for record in records: pass");
  EXPECT_THAT(headrace({"run", "pipeline.yaml"}).err, HasSubstr("has changed"));
}

TEST_F(ScriptFilesTest, AnErrorNamesTheFilesAndLines) {
  file("code/main.py", kApply);
  file("code/helper.py", "def change(n):\n    return 6 // n");
  run({.stages = {stage("script_file: code/main.py")}});
  EXPECT_EQ(seen(), "6 3 2");
  EXPECT_THAT(errors("message"),
              AllOf(::testing::SizeIs(2),
                    Each(HasSubstr("main.py line 4, helper.py line 2: ZeroDivisionError"))));

  file("trace.py", "import traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc()");
  EXPECT_THAT(run(for_each("pass", "init_file: trace.py")).log,
              AllOf(HasSubstr("trace.py\", line 2"), HasSubstr("try: 1 / 0")));
}

TEST_F(ScriptFilesTest, EachStageHasItsOwnNeighbours) {
  file("one/main.py", kApply);
  file("one/helper.py", "import sdc\ndef change(n): return n + int(sdc.userParams['by'])");
  file("two/main.py", kApply);
  file("two/helper/__init__.py", "def change(n):\n  from . import rates\n  return n * rates.BY");
  file("two/helper/rates.py", "BY = 10");
  const Chain chain{.stages = {stage("script_file: one/main.py\nuser_params: {by: 1}"),
                               stage("script_file: two/main.py"),
                               stage("script_file: one/main.py\nuser_params: {by: 2}")}};
  run(chain, {.threads = 3, .chunk_bytes = 1});
  EXPECT_EQ(seen(), "22 12 32 12 42");

  file("two/helper/rates.py", "BY = 1");
  run(chain, {.fresh = true});
  EXPECT_EQ(seen(), "4 3 5 3 6");
}

TEST_F(ScriptFilesTest, StateCanHoldANeighboursClass) {
  file("main.py", kApply);
  file("helper.py", R"(import sdc
class Total:
    value = 0
def change(n):
    total = sdc.state.setdefault('total', Total())
    total.value += n
    return total.value)");
  const Chain chain{.stages = {stage("script_file: main.py")}};
  run(chain);
  put("b", R"({"n":10})");
  run(chain);
  EXPECT_EQ(seen(), "1 1 3 3 6 16");
}

TEST_F(ScriptFilesTest, ValidateFindsAFaultyFile) {
  file("bad.py", "x = 1\ny = )");
  EXPECT_THAT(complaint_about("script_file: bad.py"),
              HasSubstr("bad.py:2:5: Python cannot parse this"));
  EXPECT_THAT(complaint_about("script_file: gone.py"), HasSubstr("gone.py: No such file"));
  EXPECT_THAT(complaint_about("script_file: in"), HasSubstr("in: Is a directory"));
  EXPECT_THAT(complaint_about("script: pass\nscript_file: bad.py"), HasSubstr("there is both"));
  EXPECT_THAT(complaint_about("mode: record"), HasSubstr("'script' is required"));
}

TEST_F(ScriptFilesTest, ValidateRunsNothing) {
  const std::string leave_mark = "import os; os.makedirs('mark', exist_ok=True)\n";
  write_text(make_venv("env") / "hook.pth", leave_mark);
  file("helper.py", leave_mark);
  file("main.py", leave_mark + "import helper");
  save(Chain{.stages = {stage("script_file: main.py\ninit_file: main.py\nvenv: env")}}.yaml());
  EXPECT_EQ(headrace({"validate", "--connect", "pipeline.yaml"}).code, 0);
  EXPECT_FALSE(fs::exists(folder / "mark"));
  headrace({"run", "pipeline.yaml"});
  EXPECT_TRUE(fs::exists(folder / "mark"));
}

TEST_F(ScriptFilesTest, PackagesComeFromTheStagesVenvOnly) {
  write_text(make_venv("plain") / "helper/__init__.py", "def change(n): return n + 1");
  write_text(make_venv("editable") / "helper.pth", (folder / "src").string());
  file("src/helper.py", "def change(n): return n * 2");

  run(python(kApply, "venv: plain"));
  EXPECT_EQ(seen(), "2 1 3 1 4");
  run(python(kApply, "venv: editable"), {.fresh = true});
  EXPECT_EQ(seen(), "2 0 4 0 6");
  EXPECT_THAT(run(python(kApply), {.fresh = true}).reason(), HasSubstr("No module named 'helper'"));

  const std::string plain = python(kApply, "venv: plain").stages[0];
  run({.stages = {plain, plain}}, {.fresh = true});
  EXPECT_EQ(seen(), "3 2 4 2 5");
  EXPECT_THAT(run({.stages = {plain, python(kApply, "venv: editable").stages[0]}}).reason(),
              HasSubstr("must use the same"));
}

TEST_F(ScriptFilesTest, ValidateFindsAnUnusableVenv) {
  EXPECT_THAT(complaint_about("script: pass\nvenv: in"),
              HasSubstr("in is not a virtual environment"));
  fs::remove(make_venv("env"));
  EXPECT_THAT(complaint_about("script: pass\nvenv: env"), HasSubstr("has no lib/python3"));
  file("env/pyvenv.cfg", "home = /usr/bin\nversion = 3.6.9\n");
  EXPECT_THAT(complaint_about("script: pass\nvenv: env"),
              HasSubstr("is for Python 3.6.9, and scripts run in Python 3."));
}

}  // namespace
}  // namespace headrace::test
