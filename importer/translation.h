#pragma once

#include <deque>
#include <string>

#include "importer/migration.h"

namespace headrace::importer {

// One stage of an export, and the row of stages that it becomes.
struct Translation {
  // Adds a stage to the row, without the settings that are null, false or empty.
  Json& add(std::string_view type, const Json& settings = {});
  // Adds to a map in the last stage, or in a new one where that has another type or the same key.
  Json& add_entry(std::string_view type, const char* map, const std::string& key, Json value);
  // Adds a placeholder for all or part of the stage, so that the pipeline cannot run without it.
  void add_placeholder(std::string_view what);
  // Has the row reject records that lack the field, unless its path has wildcards.
  void require(const std::string& path);

  void note(std::string_view message) const { migration.note(name, message); }
  void lose(std::string_view message) const { migration.lose(name, message); }

  Migration& migration;
  std::string name;
  Config config;
  Strings input_lanes;
  Strings output_lanes;
  Strings event_lanes;

  std::deque<Json> row;
  Strings required_fields;
  Strings preconditions;
  // Of the row's last stage, in the order of `output_lanes`. A lone output has no name.
  Strings outputs{""};
  bool has_events = false;
};

}  // namespace headrace::importer
