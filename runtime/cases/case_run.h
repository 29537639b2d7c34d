#pragma once

#include <memory>
#include <vector>

#include "runtime/cases/case_file.h"
#include "runtime/preview/preview.h"

namespace headrace::cases {

// Where an expectation looks.
struct Spot {
  std::size_t stage = 0;
  std::optional<std::size_t> port;  // None for a destination, or if it is not about records.
};

// Throws `CaseError` if the pipeline has no such place, or it cannot have what is expected.
Spot locate(const Expectation& expectation, const Pipeline& pipeline);

// A case's input, taken through a pipeline as a preview is. No origin or destination is opened.
class CaseRun {
 public:
  // `pipeline` has no problems, and `test` outlives this. Throws `CaseError`, or what would fail a
  // run.
  CaseRun(Pipeline pipeline, const Case& test);
  CaseRun(const CaseRun&) = delete;
  CaseRun& operator=(const CaseRun&) = delete;
  ~CaseRun() = default;

  const Pipeline& pipeline() const { return pipeline_; }
  const Redactor& redactor() const { return preview_->redactor(); }
  // With `source`, only those of that input record, if it can be told.
  HiddenValues hidden_values(std::optional<std::uint32_t> source = std::nullopt) const;

  // Those that leave by the port, or that the destination takes.
  std::vector<Record> records(const Spot& spot) const;
  // In source order.
  std::vector<Rejection> errors(std::size_t stage) const;
  std::size_t dropped(std::size_t stage) const;

 private:
  void place_stand_ins(const Case& test);

  Pipeline pipeline_;
  std::vector<bool> discards_;  // By stage: its rejections are drops, and no errors.
  std::unique_ptr<Preview> preview_;
};

}  // namespace headrace::cases
