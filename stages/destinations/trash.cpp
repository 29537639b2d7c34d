#include "runtime/stage/catalogue.h"

namespace headrace {
namespace {

class Trash final : public Destination {
 public:
  static constexpr StageInfo kInfo{
      .type = "trash", .summary = "Drops records on purpose, and counts them.", .example = ""};

  explicit Trash(Settings& /*settings*/) { traits.keeps_records = false; }

  void prepare(Work& work) const override { work.drop(work.records().size()); }
};

const Registered<Trash> kTrash;

}  // namespace
}  // namespace headrace
