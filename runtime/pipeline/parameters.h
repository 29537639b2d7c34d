#pragma once

#include <map>
#include <string>

#include "runtime/settings/settings.h"

namespace headrace {

// Fills `context.scope.parameters` from the `parameters` section, if any, and from `overrides`.
// Their text lives in `arena`.
void load_parameters(const Node* section, const std::map<std::string, std::string>& overrides,
                     LoadContext& context, Arena& arena);

}  // namespace headrace
