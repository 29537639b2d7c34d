#include "runtime/stage/catalogue.h"

#include <array>

namespace headrace {

std::string_view role_name(Role role) {
  static constexpr std::array kNames{"origin", "processor", "destination"};
  return kNames.at(static_cast<std::size_t>(role));
}

std::map<std::string, StageType, std::less<>>& catalogue() {
  static std::map<std::string, StageType, std::less<>> types;
  return types;
}

}  // namespace headrace
