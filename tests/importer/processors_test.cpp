#include <set>

#include "tests/importer/import_test.h"

namespace headrace::test {
namespace {

struct Case {
  const char* name;
  const char* processor;
  const char* settings;
  const char* input;
  Strings output;
};

const std::vector<Case> kCases{
    {"Expression",
     "expression_Expression",
     R"({"expressionProcessorConfigs": [{"fieldToSet": "/", "expression": "${record:value('/')}"},
       {"fieldToSet": "/a", "expression": "'x': #1"}, {"fieldToSet": "/b", "expression": "${1 + 1}"},
       {"fieldToSet": "/a", "expression": "${record:value('/a')}!"}, {"fieldToSet": "/c", "expression": ""},
       {"fieldToSet": "/l[*]", "expression": "null"}],
       "headerAttributeConfigs": [{}], "fieldAttributeConfigs": [{"fieldToSet": "/"}]})",
     R"({"l":[1]})",
     {R"({"l":["null"],"a":"'x': #1!","b":2,"c":""})"}},
    {"Preconditions",
     "expression_Expression",
     R"({"stageRecordPreconditions": ["${record:value('/a') > 1}"], "stageRequiredFields": ["/b"]})",
     R"({"a":1,"b":1} {"a":2} {"a":2,"b":1})",
     {R"({"a":2,"b":1})"}},
    {"Jython",
     "jython_Jython",
     R"({"processingMode": "RECORD", "initScript": "state['n'] = 5", "destroyScript": "# none",
       "userParams": [{"key": "k", "value": "v"}], "script":
       "for r in sdc.records:\r\n\tr.value['a'] = '${x}' + sdc.userParams['k'] + str(state['n'])\r\n\tsdc.output.write(r)\n\n"})",
     "{}",
     {R"({"a":"${x}v5"})"}},
    {"Masker",
     "fieldmask_FieldMask",
     R"j({"fieldMaskConfigs": [{"fields": ["/a"], "maskType": "CUSTOM", "mask": "##-x"},
       {"fields": ["/b"], "maskType": "REGEX", "regex": "(.)(.*)(.)", "groupsToShow": "1, 3"},
       {"fields": ["/c"], "maskType": "VARIABLE_LENGTH", "regex": "unused"}]})j",
     R"({"a":"12345","b":"12345","c":"12"})",
     {R"({"a":"12-x","b":"1xxx5","c":"xx"})"}},
    {"Remove",
     "fieldfilter_FieldFilter",
     R"({"fields": ["/a", "/*[${f:value() == 2}]"]})",
     R"({"a":1,"b":2,"c":3})",
     {R"({"c":3})"}},
    {"RemoveEmpty",
     "fieldfilter_FieldFilter",
     R"({"filterOperation": "REMOVE_NULL_EMPTY", "fields": ["/*"]})",
     R"({"a":null,"b":"","c":0})",
     {R"({"c":0})"}},
    {"RemoveConstant",
     "fieldfilter_FieldFilter",
     R"({"filterOperation": "REMOVE_CONSTANT", "constant": "it's\\", "fields": ["/a", "/b"]})",
     R"({"a":"it's\\","b":1})",
     {R"({"b":1})"}},
    {"Keep",
     "fieldfilter_FieldFilter",
     R"({"filterOperation": "KEEP", "fields": ["/b"]})",
     R"({"a":1,"b":2})",
     {R"({"b":2})"}},
    {"Rename",
     "fieldrenamer_FieldRenamer",
     R"j({"errorHandler.existingToFieldHandling": "REPLACE", "renameMapping": [
       {"fromFieldExpression": "/a", "toFieldExpression": "/b"},
       {"fromFieldExpression": "/old_(.*)", "toFieldExpression": "/$1"}]})j",
     R"({"a":1,"b":2,"old_c":3} {"b":4})",
     {R"({"b":1,"c":3})"}},
    {"Convert",
     "fieldtypeconverter_FieldTypeConverter",
     R"({"fieldTypeConverterConfigs": [
       {"fields": ["/a"], "targetType": "DOUBLE", "dataLocale": "de,DE", "scale": -1},
       {"fields": ["/b", "/c"], "targetType": "DATETIME", "dateFormat": "YYYY_MM_DD"},
       {"fields": ["/b"], "targetType": "LONG"},
       {"fields": ["/d", "/absent"], "targetType": "TIME", "dateFormat": "OTHER", "otherDateFormat": "HH:mm"}]})",
     R"({"a":"1.234,5","b":"1970-01-02","c":1000,"d":"01:30"})",
     {R"({"a":1234.5,"b":86400000,"c":"1970-01-01T00:00:01Z","d":"1970-01-01T01:30:00Z"})"}},
    {"ConvertByType",
     "fieldtypeconverter_FieldTypeConverter",
     R"({"convertBy": "BY_TYPE", "fieldTypeConverterConfigs": [{"fields": ["/b"], "targetType": "LONG"}],
       "wholeTypeConverterConfigs": [{"sourceType": "LONG", "targetType": "DATETIME"},
       {"sourceType": "DATETIME", "targetType": "STRING", "dateFormat": "DD_MM_YYYY"},
       {"sourceType": "BOOLEAN", "targetType": "STRING"}]})",
     R"({"a":[86400000],"b":true,"c":null})",
     {R"({"a":["02-Jan-1970"],"b":"true","c":null})"}},
    {"Replace",
     "fieldreplacer_FieldReplacer",
     R"({"conf.rules": [{"fields": "/*[${f:value() == 'N/A'}]", "setToNull": true},
       {"fields": "/b", "replacement": "${str:toUpper(f:value())}"}, {"fields": "/c"}]})",
     R"({"a":"N/A","b":"x","c":"y"})",
     {R"({"a":null,"b":"X","c":""})"}},
    {"Split",
     "splitter_Splitter",
     R"({"fieldPath": "/a", "separator": "\\s+", "fieldPathsForSplits": ["/b"],
       "tooManySplitsAction": "TO_LIST", "remainingSplitsPath": "/c"})",
     R"({"a":"1  2 3"})",
     {R"({"b":"1","c":["2","3"]})"}},
    {"Flatten",
     "fieldflattener_FieldFlattener",
     R"({"config.nameSeparator": "_"})",
     R"({"a":{"b":[1]}})",
     {R"({"a_b_0":1})"}},
    {"FlattenToTop",
     "fieldflattener_FieldFlattener",
     R"({"flattenType": "SPECIFIC_FIELDS", "fields": ["/a"], "flattenInPlace": false, "flattenTargetField": "/"})",
     R"({"a":{"b":{"c":1}},"d":[1]})",
     {R"({"b.c":1,"d":[1]})"}},
    {"Pivot",
     "listpivot_ListPivot",
     R"({"listPath": "/m", "newPath": "/v", "saveOriginalFieldName": true, "originalFieldNamePath": "/k"})",
     R"({"m":{"a":1}} {"m":[]})",
     {R"({"m":{"a":1},"v":1,"k":"a"})"}},
    {"PivotAlone",
     "listpivot_ListPivot",
     R"({"listPath": "/l", "copyFields": false})",
     R"({"l":[{"a":1},{"a":2}]})",
     {R"({"a":1})", R"({"a":2})"}},
    {"Hash",
     "fieldhasher_FieldHasher",
     R"({"hasherConfig.recordHasherConfig.hashType": "MD5",
       "hasherConfig.inPlaceFieldHasherConfigs": [{"sourceFieldsToHash": ["/a"], "hashType": "MD5"}],
       "hasherConfig.targetFieldHasherConfigs": [{"sourceFieldsToHash": ["/a"], "hashType": "SHA1", "targetField": "/b"}]})",
     R"({"a":"abc"})",
     {R"({"a":"900150983cd24fb0d6963f7d28e17f72","b":"a9993e364706816aba3e25717850c26c9cd0d89d"})"}},
    {"Order",
     "fieldorder_FieldOrder",
     R"({"config.fields": ["/b", "/a"], "config.discardFields": ["/c"]})",
     R"({"a":1,"b":2,"c":3} {"a":1} {"a":1,"b":2,"d":4})",
     {R"({"b":2,"a":1})"}},
    {"MapNames",
     "mapper_FieldMapper",
     R"({"operateOn": "FIELD_NAMES", "mappingExpression": "${str:toUpper(f:name())}",
       "conditionalExpression": "${f:name() != 'b'}", "aggregationExpression": "${fields}"})",
     R"({"a":1,"b":2})",
     {R"({"A":1,"b":2})"}},
    {"ParseJson",
     "jsonparser_JsonParser",
     R"({"fieldPathToParse": "/a", "parsedFieldPath": "/"})",
     R"({"a":"{\"b\":1}"})",
     {R"({"b":1})"}},
    {"GenerateJson",
     "jsongenerator_JsonGenerator",
     R"({"fieldPathToSerialize": "/a", "outputFieldPath": "/b"})",
     R"({"a":[1]})",
     {R"({"a":[1],"b":"[1]"})"}},
    {"ParseLog",
     "logparser_LogParser",
     R"j({"fieldPathToParse": "/a", "parsedFieldPath": "/a", "logMode": "REGEX",
       "regex": "\\((?:[(x])(\\d)(\\d)(?<own>\\d)", "fieldPathsToGroupName":
       [{"fieldPath": "/second", "group": 2}, {"fieldPath": "third", "group": 3}]})j",
     R"({"a":"(x123"})",
     {R"({"a":{"second":"2","third":"3"}})"}},
    {"ParseData",
     "parser_DataParser",
     R"({"configs.fieldPathToParse": "/a", "configs.parsedFieldPath": "/", "dataFormat": "DELIMITED",
       "configs.multipleValuesBehavior": "SPLIT_INTO_MULTIPLE_RECORDS"})",
     R"({"a":"x,y\nz"})",
     {R"({"0":"x","1":"y"})", R"({"0":"z"})"}},
    {"Lookup",
     "kv_local_LocalLookup",
     R"({"conf.values": [{"key": "no", "value": "007"}], "conf.mode": "BATCH",
       "conf.lookups": [{"keyExpr": "${record:value('/a')}", "outputFieldPath": "/b"}]})",
     R"({"a":"no"} {"a":"x"})",
     {R"({"a":"no","b":"007"})", R"({"a":"x"})"}}};

TEST_F(ImportTest, EachProcessorDoesWhatItDid) {
  for (const Case& one : kCases) {
    SCOPED_TRACE(one.name);
    EXPECT_NO_THROW(
        EXPECT_EQ(through(processor(one.processor, one.settings), one.input), one.output));
  }
}

TEST_F(ImportTest, OutputsKeepTheirOrder) {
  Exported unique = processor("dedup_DeDup", R"({"compareFields": "SPECIFIED_FIELDS",
    "fieldsToCompare": ["/a"], "timeWindowSecs": "${1 * HOURS}"})");
  unique.outputs = {"first", "again"};
  Exported routes = processor("selector_Selector", R"({"lanePredicates": [
    {"outputLane": "x", "predicate": "${record:value('/a') == 'default'}"},
    {"outputLane": "y", "predicate": "${record:value('/b') > 1}"},
    {"outputLane": "z", "predicate": "default"}]})");
  routes.outputs = {"x", "y", "z"};
  EXPECT_THAT(run({{raw_json(R"({"a":"default"} {"a":"p","b":2} {"a":"p","b":3} {"a":"q"})"),
                    unique,
                    routes,
                    json_files("out", {"y"}),
                    json_files("rest", {"x", "z"}),
                    {"destination_toerror_ToErrorDTarget", "{}", {"again"}}}}),
              ElementsAre(R"({"a":"p","b":2})"));
  EXPECT_THAT(published_field(folder / "rest", "a"), ElementsAre("default", "q"));
  EXPECT_THAT(errors("record"), ElementsAre(R"({"a":"p","b":3})"));
}

// A value of the wrong kind in any place must give a pipeline with losses, or a refusal.
TEST_F(ImportTest, ADamagedExportGivesAMessageAndNoCrash) {
  const std::vector<Json> junk{nullptr,
                               -1,
                               1.5,
                               true,
                               "",
                               "${",
                               "'(",
                               Json::array({1, Json::array()}),
                               Json{{"a", nullptr}}};
  std::size_t turn = 0;
  for (const Case& one : kCases) {
    const Json whole = Json::parse(
        Export{{raw_json("{}"), processor(one.processor, one.settings), json_files()}}.json());
    std::set<std::string> places;
    const Json leaves = whole.flatten();
    for (const auto& leaf : leaves.items()) {
      for (Json::json_pointer at(leaf.key()); !at.empty(); at.pop_back())
        places.insert(at.to_string());
    }
    for (const std::string& place : places) {
      if (&one != &kCases.front() && !place.starts_with("/pipelineConfig/stages/1/conf")) continue;
      Json damaged = whole;
      damaged[Json::json_pointer(place)] = junk[turn++ % junk.size()];
      try {
        EXPECT_THAT(import_export(damaged.dump()).yaml, ::testing::StartsWith("version: 1\n"));
      } catch (const std::invalid_argument& error) {
        EXPECT_THAT(error.what(), HasSubstr("no Data Collector export")) << place;
      }
    }
  }
}

}  // namespace
}  // namespace headrace::test
