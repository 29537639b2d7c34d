#pragma once

#include <memory>

namespace headrace {

template <auto Destroy>
struct Deleter {
  void operator()(auto* object) const { Destroy(object); }
};

// Owns an object of a C library.
template <typename T, auto Destroy>
using Owned = std::unique_ptr<T, Deleter<Destroy>>;

}  // namespace headrace
