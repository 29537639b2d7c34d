#include "expr/range.h"

#include "expr/secrets.h"
#include "record/field_path.h"

namespace headrace::expr {

void refuse(Range range, std::string message, std::string hint) {
  throw SyntaxError(hide_secrets(std::move(message)), range.begin, range.end - range.begin,
                    hide_secrets(std::move(hint)));
}

}  // namespace headrace::expr
