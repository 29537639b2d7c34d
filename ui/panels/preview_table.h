#pragma once

#include <QAbstractTableModel>

#include "ui/panels/preview_rows.h"

namespace headrace::ui {

// The input or the output of a stage's rows, with a column for each field. Changed fields come
// first.
class PreviewTable : public QAbstractTableModel {
 public:
  PreviewTable(PreviewRows& rows, bool is_output);

  int rowCount(const QModelIndex& /*parent*/) const override { return count_; }
  int columnCount(const QModelIndex& /*parent*/) const override {
    return static_cast<int>(columns_.size());
  }
  QVariant data(const QModelIndex& index, int what) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int what) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  // Edits the sample.
  bool setData(const QModelIndex& index, const QVariant& value, int what) override;

  // An origin has no input, and a destination's output is its input.
  std::string role;
  std::vector<std::string> ports;  // The links that its records cross.

 private:
  struct Column {
    std::string name;
    QString type;
    std::string change;
    bool is_outcome = false;
    qsizetype width = 7;  // In characters; `headerData` gives it as `Qt::UserRole`.

    bool operator==(const Column& other) const {
      return std::tie(name, type, change, is_outcome) ==
                 std::tie(other.name, other.type, other.change, other.is_outcome) &&
             (!is_outcome || width == other.width);
    }
  };

  const Json& record_of(const Json& row) const;
  std::string change_of(const Json& row, const std::string& field) const;
  QVariant outcome(const Json& row, int what) const;
  void learn_columns(const Json& rows, bool is_first);

  PreviewRows& rows_;
  bool is_output_;
  int count_ = 0;
  std::vector<Column> columns_;
};

}  // namespace headrace::ui
