#include "importer/import.h"

#include <fmt/format.h>

#include <system_error>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "runtime/files/descriptor.h"

namespace headrace::cli {

int import_file(const std::string& file) {
  Imported imported;
  try {
    imported = import_export(read_file(file, Imported::kMaxExportBytes + 1));
  } catch (const std::system_error& error) {
    throw UsageError(error.what());
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", file, error.what()));
  }
  fmt::print("{}", imported.yaml);
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the pipeline");
  for (const std::string& note : imported.notes) fmt::print(stderr, "note: {}\n", note);
  for (const std::string& loss : imported.losses) fmt::print(stderr, "lost: {}\n", loss);
  if (imported.losses.empty()) return kDone;
  fmt::print(stderr, "{} to settle before the pipeline does what it did\n",
             counted(imported.losses.size(), "point"));
  return kFailed;
}

}  // namespace headrace::cli
