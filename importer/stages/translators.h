#pragma once

#include "importer/translation.h"

// One function for each stage of Data Collector that has a counterpart, named as it is there.
namespace headrace::importer {

// Fills the row, with a placeholder if there is no counterpart.
void translate(const std::string& stage_name, Translation& stage);

// files.cpp
void directory(Translation& stage);
void file_tail(Translation& stage);
void raw_data(Translation& stage);
void local_fs(Translation& stage);
void error_files(Translation& stage);

// kafka.cpp
void kafka_consumer(Translation& stage);
void kafka_producer(Translation& stage);

// jdbc.cpp
void jdbc_query(Translation& stage);
void jdbc_lookup(Translation& stage);
void jdbc_producer(Translation& stage);

// flow.cpp
void stream_selector(Translation& stage);
void deduplicator(Translation& stage);
void trash(Translation& stage);
void to_error(Translation& stage);
void finisher(Translation& stage);

// shapes.cpp
void field_remover(Translation& stage);
void field_renamer(Translation& stage);
void field_order(Translation& stage);
void field_splitter(Translation& stage);
void field_flattener(Translation& stage);
void field_pivoter(Translation& stage);

// values.cpp
void expression_evaluator(Translation& stage);
void jython_evaluator(Translation& stage);
void field_masker(Translation& stage);
void field_hasher(Translation& stage);
void field_replacer(Translation& stage);
void field_mapper(Translation& stage);
void static_lookup(Translation& stage);

// conversions.cpp
void type_converter(Translation& stage);
void json_parser(Translation& stage);
void json_generator(Translation& stage);
void data_parser(Translation& stage);

// A path such as `/*[${f:value() > 1}]`, taken apart. The condition has no `${}`.
struct FilteredPath {
  explicit FilteredPath(const std::string& source);

  std::string path;
  std::string condition;
};

// Whether the stage rejects a record that lacks its fields, rather than passing it on.
bool needs_fields(Translation& stage, bool fallback);

}  // namespace headrace::importer
