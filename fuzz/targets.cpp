#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <span>

#include "fuzz/fuzz.h"

namespace headrace::fuzz {
namespace {

using Target = void (*)(std::string_view);

Target chosen = nullptr;

void choose(std::span<char*> arguments) {
  const std::map<std::string_view, Target> targets{
      {"csv", csv},
      {"json", json},
      {"xml", xml},
      {"apache_log", apache_log},
      {"w3c_log", w3c_log},
      {"fixed_width", fixed_width},
      {"text", text},
      {"regex", regex},
      {"plain_bytes", plain_bytes},
      {"field_path", field_path},
      {"expression", expression},
      {"date_pattern", date_pattern},
  };
  // libFuzzer leaves alone the arguments that start with two dashes.
  for (const auto& [name, target] : targets) {
    for (const char* argument : arguments) {
      if (argument == fmt::format("--target={}", name)) chosen = target;
    }
  }
  if (chosen != nullptr) return;
  fmt::print(stderr, "give one of:\n");
  for (const auto& [name, target] : targets) fmt::print(stderr, "  --target={}\n", name);
  std::exit(2);
}

}  // namespace

void require(bool holds, std::string_view claim) {
  if (holds) return;
  fmt::print(stderr, "It does not hold that {}\n", claim);
  std::abort();
}

}  // namespace headrace::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  headrace::fuzz::choose({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  headrace::fuzz::chosen({reinterpret_cast<const char*>(data), size});
  return 0;
}
