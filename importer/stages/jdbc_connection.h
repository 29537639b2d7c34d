#pragma once

#include "importer/translation.h"

namespace headrace::importer {

// The `url` and `password` of a JDBC stage.
Json jdbc_connection(Translation& stage);

}  // namespace headrace::importer
