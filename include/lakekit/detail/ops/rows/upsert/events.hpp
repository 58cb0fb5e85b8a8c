// An upsert's input rows, read as changes to a table.
#pragma once

#include <optional>
#include <vector>

#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/ops/rows/keys.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit::detail::rows {

struct Events {
  Batch rows = {};                         ///< In the table's schema.
  Column deletes = {};                     ///< Boolean.
  Column unchanged = {};                   ///< Binary: a bit for each column that keeps its value. Null if none does.
  std::vector<uint32_t> key_changes = {};  ///< The rows whose operation is `K`.
};

/// `input` without the columns that only steer an upsert.
Schema stored_columns(const Schema& input, const UpsertOptions& options);

class EventReader {
 public:
  /// Refuses an input whose columns do not suit the table.
  static Result<EventReader> make(const Snapshot& table, const Schema& input, const UpsertOptions& options);

  const Identity& identity() const { return identity_; }
  const writing::RowChecks& checks() const { return checks_; }
  /// Where the input has them.
  std::optional<size_t> op_column() const { return op_column_; }
  std::optional<size_t> unchanged_column() const { return unchanged_column_; }

  /// `source`, if not null, names the place of a bad row.
  Result<Events> read(const Batch& input, const BatchSource* source) const;
  /// Refuses a null key or ordering value, and a whole row that breaks a rule of the table.
  Status check(const Events& events, const BatchSource* source) const;

 private:
  Status check_columns(const Schema& input, const UpsertOptions& options) const;
  Status read_operations(const Batch& input, const BatchSource* source, Events& events) const;
  Result<Column> read_unchanged(const Batch& input, const Column& deletes) const;

  std::shared_ptr<const delta::Definition> table_;
  Identity identity_;
  writing::RowChecks checks_;
  Schema data_schema_;
  std::vector<size_t> data_columns_;
  std::optional<size_t> op_column_;
  std::optional<size_t> unchanged_column_;
  std::string absent_;  // of a partial upsert: the bits of the columns that the input lacks
};

}  // namespace lakekit::detail::rows
