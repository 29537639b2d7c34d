#pragma once

#include <map>
#include <string>
#include <vector>

#include "daemon/api/tokens.h"
#include "runtime/json.h"

namespace headrace::daemon {

class PreviewSessions;
class Site;
class Supervisor;

struct Services {
  const Site& site;
  Supervisor& supervisor;
  PreviewSessions& previews;
};

struct Call {
  Services& services;
  std::map<std::string, std::string> path;  // The parts in braces.
  Json arguments;  // From the query or the body, checked against the route.
};

struct Argument {
  std::string name;
  std::string type;  // As in JSON Schema.
  std::string help;
  // For an integer in a query.
  std::int64_t fallback = 0;
  std::int64_t max = 0;
  bool required = false;
};

// The one declaration of a route: it is served, checked and documented from this.
struct Route {
  std::string method;
  std::string path;
  Right needs;
  std::string summary;
  std::string answer;
  std::vector<Argument> arguments;  // In the query of a GET, and else in a JSON body.
  std::string (*handle)(Call&);
  std::string content_type = "application/json";
};

const std::vector<Route>& routes();
Json openapi_document();
std::string prometheus_text(Supervisor& supervisor);

}  // namespace headrace::daemon
