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

// What follows the `?`, decoded.
using UrlArguments = std::multimap<std::string, std::string>;

struct Call {
  Services& services;
  std::map<std::string, std::string> path;  // The parts in braces.
  Json arguments;  // From the query or the body, checked against the route.
  UrlArguments url_arguments;

  // Of the answer. A handler may change them.
  int status = 200;
  std::string content_type;
  std::map<std::string, std::string> headers;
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
  // Of a published query, which has arguments of its own. The handler checks them.
  bool answers_rows = false;
};

const std::vector<Route>& routes();
// Of those, and of the routes of `queries`.
Json openapi_document(std::vector<Route> queries = {});
std::string prometheus_text(Supervisor& supervisor);

}  // namespace headrace::daemon
