#include "runtime/pipeline/queries.h"

#include <fmt/format.h>

#include "expr/secrets.h"

namespace headrace {
namespace {

std::shared_ptr<Query> (*make_query)(Settings&) = nullptr;

std::shared_ptr<Query> read_query(Settings& settings) {
  if (make_query == nullptr) throw std::logic_error("this program was linked without databases");
  std::shared_ptr<Query> query = make_query(settings);
  query->description =
      hide_secrets(settings.text({.key = "description",
                                  .help = "What it answers, for its form and the OpenAPI document.",
                                  .fallback = ""}));
  return query;
}

}  // namespace

RegisteredQueries::RegisteredQueries(std::shared_ptr<Query> (*make)(Settings&)) {
  make_query = make;
}

Queries load_queries(const Node& section, LoadContext& context, Settings& top) {
  Queries queries;
  if (section.kind != Node::Map) {
    top.problem("queries", "'queries' takes queries, each as `name:` with its settings below");
    return queries;
  }
  static const Regex name_pattern("[A-Za-z0-9_-]{1,60}");
  for (const Node& node : section.items) {
    const std::string path = "queries/" + node.key;
    if (!name_pattern.match_whole(node.key)) {
      context.problems.push_back({context.document->place_of(node.key_offset),
                                  fmt::format("'{}' cannot be the name of a query", node.key),
                                  "Use up to 60 letters, digits, '_' and '-'.", path});
    }
    Settings settings(&node, context, path);
    queries.emplace_back(read_query(settings))->name = node.key;
    settings.finish();
  }
  return queries;
}

std::vector<Setting> query_settings() { return declarations_of(read_query); }

}  // namespace headrace
