#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ui/model/tree.h"

// The stages and links in a pipeline's tree, and the edits that keep them consistent.
namespace headrace::ui {

struct Point {
  int x = 0;
  int y = 0;
};

struct Link {
  std::string port;  // "stage" or "stage.output"
  std::string to;

  std::string from() const { return port.substr(0, port.find('.')); }
  auto operator<=>(const Link&) const = default;
};

struct GraphStage {
  std::string name;
  std::string type;
  std::string role;                // "processor" if the type is unknown.
  std::vector<std::string> ports;  // Without the one for events.
  bool has_events = false;
  Point position;
};

// The entry for `type` in the daemon's catalogue, or null.
const Json& stage_type(const Json& catalogue, const std::string& type);

class Graph {
 public:
  static constexpr int kColumnWidth = 270;
  static constexpr int kRowHeight = 110;

  Graph() = default;
  // Stages that `layout` leaves out are placed automatically.
  Graph(const Json& tree, const Json& catalogue);

  const GraphStage* find(const std::string& name) const;
  std::vector<std::string> ports_into(const std::string& stage) const;
  // Why the link cannot be made, or nothing.
  std::string refusal(const Link& link) const;
  // The first output that nothing takes, of this stage or of any.
  std::string open_port(const std::string& stage = {}) const;
  // Left to right, each stage after its inputs.
  std::map<std::string, Point> arranged() const;
  // At `wanted`, or the nearest place below that no stage covers.
  Point free_place(Point wanted) const;

  std::vector<GraphStage> stages;
  std::vector<Link> links;

 private:
  bool leads_to(const std::string& from, const std::string& to, std::set<std::string>& seen) const;
};

// Returns its name.
std::string add_stage(Json& tree, const Json& type, Point position);
void place_stage(Json& tree, const std::string& name, Point position);
// With their links, and the rules on those.
void remove_stages(Json& tree, const std::set<std::string>& names);
void rename_stage(Json& tree, const std::string& from, const std::string& to);
// Points the links and rules that leave `from` at `to`; an empty `to` removes them.
void rename_port(Json& tree, const std::string& from, const std::string& to);
void add_link(Json& tree, const Link& link);
void remove_link(Json& tree, const Link& link);

// A pipeline that holds only these stages and the links among them.
Json copy_stages(const Json& tree, const Graph& graph, const std::set<std::string>& names);
// Returns the names that they got.
std::set<std::string> paste_stages(Json& tree, Json copied, const Graph& as_copied, Point shift);

// False for the placeholders that an import leaves, which nobody would choose.
inline bool is_offered(const Json& type) {
  return !text_at(type, {"type"}).starts_with("placeholder");
}

}  // namespace headrace::ui
