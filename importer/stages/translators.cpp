#include "importer/stages/translators.h"

#include <map>

namespace headrace::importer {
namespace {

using Translator = void (*)(Translation&);

// By what follows `com_streamsets_pipeline_stage_`.
Translator translator_for(const std::string& name) {
  static const std::map<std::string, Translator> translators{
      {"origin_spooldir_SpoolDirDSource", directory},
      {"origin_logtail_FileTailDSource", file_tail},
      {"origin_kafka_KafkaDSource", kafka_consumer},
      {"origin_multikafka_MultiKafkaDSource", kafka_consumer},
      {"origin_jdbc_JdbcDSource", jdbc_query},
      {"devtest_rawdata_RawDataDSource", raw_data},
      {"processor_selector_SelectorDProcessor", stream_selector},
      {"processor_fieldmask_FieldMaskDProcessor", field_masker},
      {"processor_expression_ExpressionDProcessor", expression_evaluator},
      {"processor_jython_JythonDProcessor", jython_evaluator},
      {"processor_fieldfilter_FieldFilterDProcessor", field_remover},
      {"processor_fieldrenamer_FieldRenamerDProcessor", field_renamer},
      {"processor_fieldtypeconverter_FieldTypeConverterDProcessor", type_converter},
      {"processor_fieldreplacer_FieldReplacerDProcessor", field_replacer},
      {"processor_splitter_SplitterDProcessor", field_splitter},
      {"processor_fieldflattener_FieldFlattenerDProcessor", field_flattener},
      {"processor_listpivot_ListPivotDProcessor", field_pivoter},
      {"processor_fieldhasher_FieldHasherDProcessor", field_hasher},
      {"processor_fieldorder_FieldOrderDProcessor", field_order},
      {"processor_mapper_FieldMapperDProcessor", field_mapper},
      {"processor_dedup_DeDupDProcessor", deduplicator},
      {"processor_jsonparser_JsonParserDProcessor", json_parser},
      {"processor_jsongenerator_JsonGeneratorDProcessor", json_generator},
      {"processor_logparser_LogParserDProcessor", data_parser},
      {"processor_parser_DataParserDProcessor", data_parser},
      {"processor_kv_local_LocalLookupDProcessor", static_lookup},
      {"processor_jdbclookup_JdbcLookupDProcessor", jdbc_lookup},
      {"destination_localfilesystem_LocalFileSystemDTarget", local_fs},
      {"destination_kafka_KafkaDTarget", kafka_producer},
      {"destination_jdbc_JdbcDTarget", jdbc_producer},
      {"destination_devnull_NullDTarget", trash},
      {"destination_toerror_ToErrorDTarget", to_error},
      {"destination_devnull_ToErrorNullDTarget", trash},
      {"destination_kafka_ToErrorKafkaDTarget", kafka_producer},
      {"destination_recordstolocalfilesystem_ToErrorLocalFSDTarget", error_files},
      {"executor_finishpipeline_PipelineFinisherDExecutor", finisher}};
  const auto found = translators.find(name);
  return found == translators.end() ? nullptr : found->second;
}

}  // namespace

void translate(const std::string& stage_name, Translation& stage) {
  const std::string name = replaced(stage_name, "com_streamsets_pipeline_stage_", "");
  if (const Translator translator = translator_for(name)) {
    translator(stage);
    if (!stage.row.empty()) return;
    stage.note("it changes nothing, and is kept as a filter that passes every record");
    stage.add("filter", {{"condition", true}});
    return;
  }
  stage.add_placeholder("the stage " + name.substr(name.rfind('_') + 1));
  stage.config.ignore(".*");
  if (stage.output_lanes.size() > 1) {
    stage.outputs.clear();
    while (stage.outputs.size() < stage.output_lanes.size())
      stage.outputs.push_back("output_" + std::to_string(stage.outputs.size() + 1));
    stage.row.back()["outputs"] = stage.outputs;
  }
  stage.has_events = true;
}

FilteredPath::FilteredPath(const std::string& source) : path(source) {
  const Strings parts = match(R"(([^$]*)\[\$\{(.*)\}\])", source);
  if (parts.empty() || parts[2].contains("${")) return;
  path = parts[1];
  condition = trimmed(parts[2]);
}

bool needs_fields(Translation& stage, bool fallback) {
  return stage.config.text("onStagePreConditionFailure", fallback ? "TO_ERROR" : "") == "TO_ERROR";
}

}  // namespace headrace::importer
