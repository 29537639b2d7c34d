#include "database/copy_text.h"

#include "database/fit.h"
#include "database/row_format.h"
#include "formats/writer.h"
#include "record/scalar.h"

namespace headrace::database {

void append_copy_row(std::span<const Value> values, Arena& arena, Buffer& out) {
  for (const Value& value : values) {
    if (value.is_json_plain()) {
      out.advance_to(copy_padded(value.as_text(), out.reserve(value.as_text().size())));
    } else if (value.is_null()) {
      out.append("\\N");
    } else if (value.type() == Type::Integer || value.type() == Type::Datetime) {
      out.advance_to(spell_fixed_size(value, out.reserve(kMaxSpelling)));
    } else if (value.type() == Type::Bytes) {
      out.append("\\\\x");
      append_hex(value.as_text(), out);
    } else {
      append_escaped(sql_spelling(value, arena), out);
    }
    out.append(&value == &values.back() ? '\n' : '\t');
  }
}

}  // namespace headrace::database
