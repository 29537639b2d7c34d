#include "daemon/supervisor/site.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "daemon/protocol/api_error.h"
#include "daemon/protocol/state_files.h"
#include "expr/normal_path.h"
#include "formats/byte_scan.h"

namespace headrace::daemon {
namespace {

Node parse(const std::string& source) {
  std::vector<Diagnostic> ignored;
  return Document(source, ignored).root();
}

bool is_same(const Node& a, const Node& b) {
  return std::tie(a.kind, a.key, a.text, a.quoted) == std::tie(b.kind, b.key, b.text, b.quoted) &&
         std::ranges::equal(a.items, b.items, is_same);
}

}  // namespace

Parameters parameters_in(const Json& request) {
  Parameters parameters;
  const Json given = request.value("parameters", Json::object());
  if (!given.is_object()) throw ApiError(ApiError::BadRequest, "`parameters` is an object");
  for (const auto& [name, value] : given.items()) {
    if (value.is_structured() || value.is_null()) {
      throw ApiError(ApiError::BadRequest,
                     fmt::format("the parameter '{}' is text, a number or a boolean", name));
    }
    parameters[name] = value.is_string() ? value.get<std::string>() : dump(value);
  }
  return parameters;
}

std::string revision_of(std::string_view source) {
  return fmt::format("{:016x}", XXH3_64bits(source.data(), source.size()));
}

std::string timestamp(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone());
}

Site::Site(const std::filesystem::path& pipelines, const std::filesystem::path& state,
           const std::filesystem::path& environment)
    : pipelines_(absolute(pipelines)), state_(normal_path(state)) {
  if (environment.empty()) return;
  std::vector<Diagnostic> problems;
  const Document document(read_file(environment, Document::kMaxBytes + 1), problems);
  const auto take = [&](const Node& node, Parameters& into) {
    if (node.kind == Node::Scalar && !node.key.empty()) {
      into[node.key] = node.text;
    } else {
      problems.push_back({document.place_of(node.offset),
                          "expected `parameter: value`, or a pipeline's name with those below"});
    }
  };
  if (document.root().kind == Node::Scalar) take(document.root(), common_);
  for (const Node& entry : document.root().items) {
    if (entry.kind != Node::Map) take(entry, common_);
    for (const Node& parameter : entry.items) take(parameter, by_pipeline_[entry.key]);
  }
  if (!problems.empty()) {
    throw std::runtime_error(fmt::format("{}:{}:{}: {}", environment.native(),
                                         problems[0].place.line, problems[0].place.column,
                                         problems[0].message));
  }
}

bool Site::is_valid_name(std::string_view name) {
  static const Regex pattern(R"([\pL\pN_][\pL\pN_. -]{0,59})");
  return is_valid_utf8(name) && pattern.match_whole(name) &&
         !std::ranges::contains(kStateFiles, name);
}

std::filesystem::path Site::file_of(const std::string& name) const {
  if (!is_valid_name(name)) {
    throw ApiError(
        ApiError::BadRequest,
        fmt::format(
            "a pipeline's name is up to 60 letters, digits, spaces and '_.-', starts with a "
            "letter, digit or '_', and is none of: {}",
            fmt::join(kStateFiles, ", ")));
  }
  return pipelines_ / (name + ".yaml");
}

std::filesystem::path Site::state_of(const std::string& name) const {
  const std::filesystem::path tried = state_folder_of({.file = file_of(name)});
  return !exists(state_ / name / "state.db") && exists(tried / "state.db") ? tried : state_ / name;
}

LoadOptions Site::options_for(const std::string& name, const std::string& source,
                              const Parameters& requested) const {
  LoadOptions options{file_of(name), requested, state_of(name)};
  if (const auto own = by_pipeline_.find(name); own != by_pipeline_.end()) {
    options.parameters.insert(own->second.begin(), own->second.end());
  }
  if (common_.empty()) return options;
  const Node root = parse(source);
  const Node* declared = root.find("parameters");
  for (const auto& entry : common_) {
    if (declared != nullptr && declared->find(entry.first) != nullptr)
      options.parameters.insert(entry);
  }
  return options;
}

Json worker_request(const std::string& source, const LoadOptions& options) {
  return {{"source", source},
          {"file", options.file.native()},
          {"parameters", options.parameters},
          {"state", options.state_folder.native()}};
}

bool runs_the_same(const std::string& source, const std::string& other) {
  const auto what_runs = [](const std::string& text) {
    Node root = parse(text);
    std::erase_if(root.items,
                  [](const Node& item) { return item.key == "layout" || item.key == "queries"; });
    return root;
  };
  return is_same(what_runs(source), what_runs(other));
}

}  // namespace headrace::daemon
