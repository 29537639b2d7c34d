#pragma once

#include <concepts>
#include <map>
#include <memory>
#include <string>

#include "runtime/stage/stage.h"

namespace headrace {

enum class Role : std::uint8_t { Origin, Processor, Destination };
std::string_view role_name(Role role);

struct StageInfo {
  std::string_view type;
  std::string_view summary;
  std::string_view example;  // Its settings, in YAML. A test loads it.
};

struct StageType {
  StageInfo info;
  Role role;
  std::unique_ptr<Stage> (*make)(Settings&);
  // For a destination that leaves work pending in the state: one that needs no settings, and only
  // finishes that work. It serves when the stage was removed or renamed, or the run failed.
  std::unique_ptr<Destination> (*make_finisher)() = nullptr;
};

// Every stage type of this program, by name.
std::map<std::string, StageType, std::less<>>& catalogue();

// Adds `T`, which has a `static constexpr StageInfo kInfo`, to the catalogue.
template <typename T>
struct Registered {
  Registered() noexcept {
    StageType type{
        T::kInfo,
        std::derived_from<T, Origin>      ? Role::Origin
        : std::derived_from<T, Processor> ? Role::Processor
                                          : Role::Destination,
        [](Settings& settings) -> std::unique_ptr<Stage> { return std::make_unique<T>(settings); }};
    if constexpr (requires { T::make_finisher(); }) type.make_finisher = T::make_finisher;
    catalogue().emplace(T::kInfo.type, type);
  }
};

}  // namespace headrace
