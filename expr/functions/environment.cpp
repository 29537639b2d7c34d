#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "expr/call.h"
#include "expr/functions/trim.h"
#include "expr/secrets.h"
#include "record/text.h"

// These are all worked out while an expression is compiled, so a missing secret stops a run before
// it starts.
namespace headrace::expr {
namespace {

namespace fs = std::filesystem;

std::optional<Term> variable(Builder& builder, const Call& call) {
  const char* value = std::getenv(std::string(builder.known(call.arguments[0], to_text)).c_str());
  if (value == nullptr) return std::nullopt;
  const std::string text = text::make_valid(value);
  remember_secret(text);
  return builder.constant(Value::text(text), call.range);
}

Term compile_get(Builder& builder, const Call& call) {
  if (const std::optional<Term> value = variable(builder, call)) return *value;
  refuse(call.range,
         fmt::format("the environment variable '{}' is not set",
                     builder.known(call.arguments[0], to_text)),
         "Set it, or use env:getOrDefault(name, default).");
}

Term compile_get_or_default(Builder& builder, const Call& call) {
  Term term = variable(builder, call).value_or(call.arguments[1]);
  term.range = call.range;
  return term;
}

std::string read_resource(const fs::path& path, bool restricted, Range range) {
  const auto cannot_read = [&](std::string_view reason, std::string hint = {}) {
    refuse(range, fmt::format("cannot read '{}': {}", text::make_valid(path.string()), reason),
           std::move(hint));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) cannot_read(error.message());
  if (!fs::is_regular_file(status)) cannot_read("it is not a regular file");
  if (restricted &&
      (status.permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none) {
    cannot_read("a restricted file must be open to its owner only", "Run chmod 600 on it.");
  }
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) cannot_read(error.message());
  if (size > kMaxResultBytes) {
    cannot_read(fmt::format("it is larger than the limit of {} MiB", kMaxResultBytes >> 20));
  }
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.is_open() || file.read(bytes.data(), std::ssize(bytes)).bad()) {
    cannot_read(std::generic_category().message(errno));
  }
  bytes.resize(file.gcount());
  return text::make_valid(bytes);
}

template <bool kTrimmed>
Term compile_resource(Builder& builder, const Call& call) {
  const fs::path path = builder.scope().folder / builder.known(call.arguments[0], to_text);
  const bool restricted = builder.known(call.arguments[1], to_boolean);
  const std::string text = read_resource(path, restricted, call.arguments[0].range);
  if (restricted) remember_secret(trim(text));
  return builder.constant(Value::text(kTrimmed ? trim(text) : text), call.range);
}

}  // namespace

std::span<const Function> environment_functions() {
  static const Function functions[] = {
      {"env:get(name)",
       "An environment variable, which must be set. Its value is treated as a secret.",
       compile_get},
      {"env:getOrDefault(name, default)",
       "An environment variable, treated as a secret, or the default if it is not set.",
       compile_get_or_default},
      {"runtime:loadResource(file, restricted)",
       "A file's text, trimmed. A restricted file must be open to its owner only, and its text is "
       "treated as a secret.",
       compile_resource<true>},
      {"runtime:loadResourceRaw(file, restricted)", "The same, without trimming.",
       compile_resource<false>},
  };
  return functions;
}

}  // namespace headrace::expr
