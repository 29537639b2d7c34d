#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/cases/case_file.h"
#include "runtime/preview/preview.h"

namespace headrace::cases {

struct CaptureRequest {
  static constexpr std::size_t kMostRows = 1000;

  std::string name;
  std::vector<std::size_t> rows;    // Of the preview.
  std::vector<std::string> stages;  // Their records are expected, besides the destinations'.
  Texts parameters;
  bool keeps_masked = false;  // The real values of masked fields may be written.
};

struct Captured {
  std::string yaml;          // For `with_case`.
  std::size_t records = 0;   // In its input.
  std::size_t made_up = 0;   // Those of them with a value that is not the real one.
  std::size_t left_out = 0;  // Rows that gave no record, or in which masked fields cannot be found.
};

// Makes a case that passes from rows of a preview. `load` gives the previewed pipeline anew.
// Throws `std::invalid_argument` if there can be none.
Captured capture(const Preview& preview, const std::function<Pipeline()>& load,
                 const CaptureRequest& request);

}  // namespace headrace::cases
