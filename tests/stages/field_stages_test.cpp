#include <fmt/format.h>

#include <algorithm>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

class FieldStagesTest : public PipelineTest {
 protected:
  // What the stage makes of JSON that is written with ' for ": the records, then the errors. A
  // second branch shares the records, and must get them unchanged.
  std::string through(const std::string& stage, std::string input,
                      const std::string& format = "json") {
    std::ranges::replace(input, '\'', '"');
    put("a", input + '\n');
    const Chain plain{.source = "format: " + format};
    run(plain, {.fresh = true});
    const Strings unchanged = output();
    Chain chain = plain;
    chain.stages = {stage};
    chain.rest = "  other: {type: local_fs, inputs: [source], path: other}\n" + chain.rest;
    run(chain, {.fresh = true});
    EXPECT_EQ(lines_of(published_text(folder / "other")), unchanged);
    Strings results = output();
    for (const std::string& message : errors("message")) results.push_back('!' + message);
    std::string text = fmt::to_string(fmt::join(results, " "));
    std::ranges::replace(text, '"', '\'');
    return text;
  }
};

TEST_F(FieldStagesTest, Remove) {
  EXPECT_EQ(
      through("type: remove_fields\nfields: [/a, '/l[*]/x', '/l[0]', /m/d_*, /no/such]",
              "{'a':1,'b':2,'l':[0,{'x':1,'y':2},3],'m':{'d_1':1,'e':2}} {'m':5} 7"),
      "{'b':2,'l':[{'y':2},3],'m':{'e':2}} {'m':5} !the record is integer, and has no fields");
  EXPECT_EQ(through("type: remove_fields\nfields: [/card]", "Card,n,card\n1,2,3", "csv"),
            "{'n':'2'}");
  EXPECT_EQ(through("type: remove_fields\nfields: [/*]\nwhen: ${empty f:value()}",
                    "{'a':'','b':1} {'a':1,'b':null} {'a':'','b':2}"),
            "{'b':1} {'a':1} {'b':2}");
}

TEST_F(FieldStagesTest, KeepLetsNothingElseThrough) {
  EXPECT_EQ(through("type: keep_fields\nfields: [/id, /u/name, /all, /all/x]",
                    "{'s':0,'u':{'name':'n','pw':1},'id':1,'all':{'x':1,'y':2}} "
                    "{'s':0,'u':'secret','id':2,'all':3} {'s':1}"),
            "{'u':{'name':'n'},'id':1,'all':{'x':1,'y':2}} {'id':2,'all':3} !the record has none "
            "of the fields to keep");
}

TEST_F(FieldStagesTest, Rename) {
  EXPECT_EQ(
      through("type: rename_fields\nfields: {/a: /b, /b: /a, /u/id: /uid, '/l[*]/x': '/l[*]/y'}",
              "{'a':1,'b':2,'u':{'id':3},'l':[{'x':1}]} {'z':1} {'u':{'id':1},'uid':2}"),
      "{'b':1,'a':2,'u':{},'l':[{'y':1}],'uid':3} {'z':1} !the field /uid exists already");
  const std::string clash = "type: rename_fields\nfields: {/a: /b}";
  EXPECT_EQ(through(clash, "{'a':1,'b':2}"), "!two fields would both be named 'b'");
  EXPECT_EQ(through(clash + "\noverwrite: true", "{'a':1,'b':2}"), "{'b':1}");
  EXPECT_EQ(through("type: rename_fields\npattern: 'x_(.*)|q'\nto: 'new_$1'",
                    "{'x_a':1,'ax_b':2,'qq':3}"),
            "{'new_a':1,'ax_b':2,'qq':3}");
}

TEST_F(FieldStagesTest, Order) {
  const std::string stage = "type: order_fields\nfields: [/c, /p*, /a]\n";
  const std::string input = "{'a':1,'p2':2,'z':3,'p1':4}";
  EXPECT_EQ(through(stage, input), "{'c':null,'p2':2,'p1':4,'a':1,'z':3}");
  EXPECT_EQ(through(stage + "others: drop\non_missing: skip", input), "{'p2':2,'p1':4,'a':1}");
  EXPECT_EQ(through(stage + "others: error", input), "!the field /z is not listed");
  EXPECT_EQ(through(stage + "on_missing: error", input), "!the field /c is missing");
}

TEST_F(FieldStagesTest, CsvOutputFollowsTheNewShape) {
  put("a", "a,b,c,d\n1,2,3,4\n");
  run({.source = "format: csv",
       .stages = {"type: remove_fields\nfields: [/c]", "type: rename_fields\nfields: {/a: /x}",
                  "type: order_fields\nfields: [/x, /d]"},
       .sink = "path: out\nformat: csv"});
  EXPECT_THAT(output(), ElementsAre("x,d,b", "1,4,2"));
}

TEST_F(FieldStagesTest, MapValuesOrNames) {
  const std::string input = "{'A':' x ','M':{'B':[' y',2]}}";
  EXPECT_EQ(through("type: map_fields\nwhen: ${f:type() == STRING}\nvalue: ${str:trim(f:value())}",
                    input),
            "{'A':'x','M':{'B':['y',2]}}");
  EXPECT_EQ(through("type: map_fields\nname: ${str:toLower(f:name())}", input + "{'a':1,'A':2}"),
            "{'a':' x ','m':{'b':[' y',2]}} !two fields would both be named 'a'");
  EXPECT_EQ(through("type: map_fields\nfields: [/*]\nname: ${f:value()}", "{'a':'x'} {'a':'y'}"),
            "{'x':'x'} {'y':'y'}");
  EXPECT_THAT(through("type: map_fields\nvalue: ${f:value() * 2}", "{'a':1,'l':[2,'x']}"),
              HasSubstr("!/l[1]: "));
  EXPECT_THAT(errors("record"), ElementsAre(R"({"a":1,"l":[2,"x"]})"));
}

TEST_F(FieldStagesTest, ReplaceAppliesItsRulesInTurn) {
  EXPECT_EQ(
      through("type: replace_values\nrules:\n  - {fields: [/*], when: \"${f:value() == 'N/A'}\"}\n"
              "  - {fields: [/tip, /absent], when: '${empty f:value()}', with: '${0}'}",
              "{'a':'N/A','tip':'N/A'} {'a':'x','tip':'2'}"),
      "{'a':null,'tip':0} {'a':'x','tip':'2'}");
}

TEST_F(FieldStagesTest, Split) {
  const std::string stage = "type: split_field\nfield: /t\ninto: [/a, /b]\n";
  EXPECT_EQ(through(stage + "separator: .", "{'t':'1.2.3'} {'t':'1'} {'t':5} {}"),
            "{'t':'1.2.3','a':'1','b':'2.3'} !/t has 1 part(s), not 2 !/t is integer, not text "
            "!the field /t is missing");
  EXPECT_EQ(through(stage + "pattern: ' *'\nrest_into: /t\non_too_few: pad",
                    "{'t':'é  b c '} {'t':null}"),
            "{'t':['c',''],'a':'é','b':'b'} {'t':[],'a':null,'b':null}");
}

TEST_F(FieldStagesTest, Flatten) {
  EXPECT_EQ(through("type: flatten",
                    "{'a':{'b':[1,{'c':2}],'e':{}},'z':0} {'a':{'b':[3],'e':{'f':4}},'z':0} "
                    "{'a':{'b':1},'a.b':2}"),
            "{'a.b.0':1,'a.b.1.c':2,'a.e':{},'z':0} {'a.b.0':3,'a.e.f':4,'z':0} !two fields would "
            "both be named 'a.b'");
  EXPECT_EQ(through("type: flatten\nfields: [/a]\nseparator: _", "{'a':{'b':1},'c':{'d':2}}"),
            "{'a_b':1,'c':{'d':2}}");
}

TEST_F(FieldStagesTest, Pivot) {
  const std::string stage = "type: pivot\nfield: /l\n";
  EXPECT_EQ(through(stage, "{'l':[1,2],'n':0} {'l':[],'n':1} {'l':'x'}"),
            "{'l':1,'n':0} {'l':2,'n':0} {'l':null,'n':1} !/l is text, not a list or map");
  EXPECT_EQ(
      through(stage + "into: /v\nkey_into: /k\non_empty: drop", "{'l':{'a':1,'b':2},'n':0} {}"),
      "{'n':0,'v':1,'k':'a'} {'n':0,'v':2,'k':'b'}");
  EXPECT_EQ(through(stage + "into: /\nkey_into: /i", "{'l':[{'a':1}]} {'l':[]}"),
            "{'a':1,'i':0} !/l holds no item");
}

// The digests are the published ones: FIPS 180-2 for "abc", and case 2 of RFC 4231.
TEST_F(FieldStagesTest, Hash) {
  const std::string abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  EXPECT_EQ(through("type: hash_fields\nfields: [/a]", "{'a':'abc'} {'a':null} {'b':1}"),
            "{'a':'" + abc + "'} {'a':null} !the field /a is missing");
  EXPECT_EQ(through("type: hash_fields\nfields: [/a]", "a,a\nabc,abc", "csv"),
            fmt::format("{{'a':'{0}','a#2':'{0}'}}", abc));
  const std::string keyed =
      "{'a':'5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843'}";
  EXPECT_EQ(through("type: hash_fields\nfields: [/a]\nkey: Jefe",
                    "a\nwhat do ya want for nothing?\nwhat do ya want for nothing?", "csv"),
            keyed + ' ' + keyed);
  through("type: hash_fields\nfields: [/a, /b]\ninto: /h\nalgorithm: sha512",
          "{'a':'x','b':'yz'} {'a':'xy','b':'z'}");
  EXPECT_EQ(output("h")[0].size(), 128);
  EXPECT_NE(output("h")[0], output("h")[1]);
}

TEST_F(FieldStagesTest, WhatIsHashedStaysHiddenBeforeARenameOrFlatten) {
  put("a", R"({"user":{"mail":"ada@example.com"}})"
           "\n");
  for (const char* stage :
       {"type: flatten", "type: rename_fields\nfields: {/user/mail: /user.mail}"}) {
    run({.stages = {std::string(stage) + "\nrequired_fields: [/absent]",
                    "type: hash_fields\nfields: [/user.mail]"}},
        {.fresh = true});
    EXPECT_THAT(errors("record"), ElementsAre(R"({"user":{"mail":"[hidden]"}})"));
  }
}

TEST_F(FieldStagesTest, LookUpInAMap) {
  EXPECT_EQ(through("type: lookup\nkey: ${record.k}\nvalues: {1: one, '': empty}\ninto: /v",
                    "{'k':1} {'k':''} {'k':null}"),
            "{'k':1,'v':'one'} {'k':'','v':'empty'} !the lookup found no row");
}

TEST_F(FieldStagesTest, LookUpInAFile) {
  write_text(folder / "zips.csv", "ZIP;city;state\n00420;A;X\n1;B;Y\n1;C;Y\n00420;A;X\n");
  const std::string stage = "type: lookup\nkey: ${record.k}\nfile: zips.csv\nkey_field: /zip\n";
  const std::string input = "{'k':'00420'} {'k':420} {'k':1}";
  EXPECT_EQ(through(stage + "on_missing: pass", input),
            "{'k':'00420','city':'A','state':'X'} {'k':420} !the lookup found more than one row");
  EXPECT_EQ(
      through(stage + "value_field: /city\ninto: /c\non_many: first\non_missing: drop", input),
      "{'k':'00420','c':'A'} {'k':1,'c':'B'}");
  EXPECT_EQ(through(stage + "only_check: true\non_missing: drop", input), "{'k':'00420'} {'k':1}");
  append_text(folder / "zips.csv", "2;short\n");
  EXPECT_THAT(run({.stages = {stage}}).reason(),
              HasSubstr("zips.csv: line 6: the row has 2 field(s)"));
}

TEST_F(FieldStagesTest, RawDataToErrors) {
  const Ran ran = run_yaml(R"(
version: 1
stages:
  try: {type: raw_data, format: csv, data: "n\n${1}\n", repeat: 2}
  bad: {type: to_error, inputs: [try], message: 'got ${record.n}'}
errors: {type: local_fs, path: errors}
)",
                           folder.path());
  EXPECT_EQ(ran.counts(), "2 read, 0 written, 2 errors, 0 dropped");
  EXPECT_THAT(errors("message"), ElementsAre("got ${1}", "got ${1}"));
}

}  // namespace
}  // namespace headrace::test
