#include <fmt/format.h>

#include <algorithm>

#include "expr/access.h"
#include "expr/call.h"
#include "expr/compare.h"
#include "expr/regex.h"
#include "expr/text_builder.h"

namespace headrace::expr {
namespace {

Text item_text(Evaluation& evaluation, Value item) {
  if (!item.is_container()) return item.is_null() ? "null" : to_text(evaluation, item);
  evaluation.fail(fmt::format("an item is {}, not a single value", describe(evaluation, item)));
  return {};
}

template <bool kSkipNulls>
Text join_list(Evaluation& evaluation, List list, Text separator) {
  TextBuilder out(evaluation);
  Text before;
  for (const Value& item : list.items()) {
    if (kSkipNulls && item.is_null()) continue;
    out.append(std::exchange(before, separator));
    out.append(item_text(evaluation, item));
  }
  return out.text();
}

Text join_map(Evaluation& evaluation, Map map, Text separator, Text joiner) {
  TextBuilder out(evaluation);
  for (std::size_t slot = 0; slot < map.items().size(); ++slot) {
    if (slot > 0) out.append(separator);
    out.append(map.value.shape()->name(slot));
    out.append(joiner);
    out.append(item_text(evaluation, map.items()[slot]));
  }
  return out.text();
}

bool contains(Evaluation& evaluation, List list, Value wanted) {
  return std::ranges::any_of(list.items(),
                             [&](const Value& item) { return are_same(evaluation, item, wanted); });
}

Value filter(Evaluation& evaluation, List list, const Regex* regex) {
  Memory& memory = evaluation.batch.memory;
  auto* kept = memory.arena.allocate<Value>(list.items().size());
  Value* end = std::ranges::copy_if(list.items(), kept, [&](const Value& item) {
                 return !item.is_null() && regex->search(item_text(evaluation, item), 0, {});
               }).out;
  return Value::list({kept, end}, memory);
}

template <typename Container>
std::int64_t count_or_minus_one(Evaluation&, Container container) {
  return container.value.is_null() ? -1 : std::ssize(container.items());
}

template <typename Container>
bool has_no_items(Evaluation&, Container container) {
  return container.items().empty();
}

}  // namespace

std::span<const Function> container_functions() {
  static const Function functions[] = {
      {"list:join(list, separator)", "The items as one text. A null item is written as null.",
       join_list<false>},
      {"list:joinSkipNulls(list, separator)", "The items that are not null, as one text.",
       join_list<true>},
      {"map:join(map, separator, joiner)", "The entries as one text, such as a=1&b=2.", join_map},
      {"collection:size(list)", "The number of items, or 0 for null.",
       +[](Evaluation&, List list) -> std::int64_t { return std::ssize(list.items()); }},
      {"collection:get(list, index)", "The item at the index, or null.",
       +[](Evaluation&, List list, std::int64_t index) { return item_at(list.items(), index); }},
      {"collection:contains(list, value)",
       "Whether an item is that value. Text never equals a number here.", contains},
      {"collection:filterByRegExp(list, regex)", "The items that have a match somewhere in them.",
       filter},
      {"length(list)", "The number of items, or -1 for null.", count_or_minus_one<List>},
      {"size(map)", "The number of entries, or -1 for null.", count_or_minus_one<Map>},
      {"isEmptyList(list)", "Whether it is null or has no items.", has_no_items<List>},
      {"isEmptyMap(map)", "Whether it is null or has no entries.", has_no_items<Map>},
      {"emptyList()", "A list with no items.",
       +[](Evaluation& e) { return Value::list({}, e.batch.memory); }},
      {"emptyMap()", "A map with no entries.",
       +[](Evaluation& e) { return Value::map({}, e.batch.memory); }},
  };
  return functions;
}

}  // namespace headrace::expr
