#pragma once

#include <list>
#include <map>
#include <string>

#include "importer/translation.h"

namespace headrace::importer {

// The stages of an export, translated and linked.
struct Graph {
  Graph(std::list<Config>& exported, Migration& migration);

  Json stages = Json::object();
  Json layout = Json::object();
  std::map<std::string, std::string> links;  // By lane: `stage` or `stage.output`.
  std::map<std::string, std::string> names;  // By instance name.
};

// The `errors` section; null for the default.
Json error_destination(Config& exported, Migration& migration);

}  // namespace headrace::importer
