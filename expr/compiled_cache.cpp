#include "expr/compiled_cache.h"

#include <fmt/format.h>

#include <map>
#include <optional>

#include "expr/charset.h"
#include "expr/regex.h"
#include "expr/zone.h"
#include "record/date_pattern/date_pattern.h"

namespace headrace::expr {
namespace {

// There is room for every zone, since loading one takes a lock.
template <typename Compiled>
constexpr std::size_t kMaxEntries = std::is_same_v<Compiled, Zone> ? 1024 : 64;

// Refusals are kept too, so that a run of bad records does not throw for each.
template <typename Compiled>
struct Entry {
  std::optional<Compiled> compiled;
  std::optional<SyntaxError> error;
};

template <typename Compiled>
const Entry<Compiled>& look_up(std::string_view text) {
  thread_local std::map<std::string, Entry<Compiled>, std::less<>> entries;
  if (const auto found = entries.find(text); found != entries.end()) return found->second;
  if (entries.size() == kMaxEntries<Compiled>) entries.clear();
  Entry<Compiled> entry;
  try {
    if constexpr (std::is_same_v<Compiled, FieldPath>) {
      entry.compiled = FieldPath::parse(text);
    } else if constexpr (std::is_same_v<Compiled, DatePattern>) {
      entry.compiled.emplace(text, DatePattern::Dialect::Java);
    } else {
      entry.compiled.emplace(text);
    }
  } catch (const SyntaxError& error) {
    entry.error = error;
  }
  return entries.emplace(text, std::move(entry)).first->second;
}

}  // namespace

template <typename Compiled>
const Compiled& compile_cached(std::string_view text) {
  const Entry<Compiled>& entry = look_up<Compiled>(text);
  if (entry.error) throw SyntaxError(*entry.error);
  return *entry.compiled;
}

template <typename Compiled>
const Compiled* compile_if_valid(std::string_view text) {
  const Entry<Compiled>& entry = look_up<Compiled>(text);
  return entry.compiled ? &*entry.compiled : nullptr;
}

template <typename Compiled>
const Compiled* compile_cached(Evaluation& evaluation, std::string_view text) {
  const Entry<Compiled>& entry = look_up<Compiled>(text);
  if (entry.compiled) return &*entry.compiled;
  const std::string message = entry.error->what();
  const std::string quoted = fmt::format("'{}'", text);
  evaluation.fail(message.starts_with(quoted) ? message : fmt::format("{}: {}", message, quoted));
  return nullptr;
}

template const FieldPath& compile_cached(std::string_view);
template const FieldPath* compile_cached(Evaluation&, std::string_view);
template const Regex& compile_cached(std::string_view);
template const Regex* compile_cached(Evaluation&, std::string_view);
template const Charset& compile_cached(std::string_view);
template const Charset* compile_cached(Evaluation&, std::string_view);
template const DatePattern& compile_cached(std::string_view);
template const DatePattern* compile_cached(Evaluation&, std::string_view);
template const DatePattern* compile_if_valid(std::string_view);
template const Zone& compile_cached(std::string_view);
template const Zone* compile_cached(Evaluation&, std::string_view);
template const Zone* compile_if_valid(std::string_view);

}  // namespace headrace::expr
