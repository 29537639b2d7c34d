#pragma once

#include <span>
#include <string>
#include <vector>

#include "database/odbc/link.h"

namespace headrace::database::odbc {

// Values cross as UTF-8 text or as bytes, which the driver converts, so that no digit is lost.
class Statement final : public Rows {
 public:
  explicit Statement(Link& link);
  Statement(Link& link, const std::string& sql);

  // `values` holds one or more whole rows of parameters.
  void run(std::span<const Value> values, std::size_t rows = 1);
  SQLLEN rows_changed() const;
  // For a function such as `SQLPrimaryKeys`.
  void run_catalog(absl::FunctionRef<SQLRETURN(SQLHANDLE)> call);

  void describe_result();
  bool next(Buffer& out) override;

 private:
  struct Parameter {
    SQLSMALLINT type = SQL_WVARCHAR;
    SQLULEN size = 0;
    SQLSMALLINT digits = 0;
    std::vector<char> data;
    std::vector<SQLLEN> lengths;
  };

  void bind(std::size_t index, std::span<const Value> values, std::size_t rows);
  Column describe(SQLUSMALLINT place) const;
  // Into `cell_`. False for null.
  bool read_cell(SQLUSMALLINT place, bool as_bytes);

  Link& link_;
  std::vector<Parameter> parameters_;
  std::vector<SQLUSMALLINT> outcomes_;
  Arena arena_;
  Buffer cell_;
  Handle handle_;
};

}  // namespace headrace::database::odbc
