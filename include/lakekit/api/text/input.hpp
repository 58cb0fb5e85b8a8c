// Reading CSV, TSV, JSON Lines and Parquet files as a stream of batches.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit {

/// The kind of an input file.
enum class InputFormat : uint8_t {
  detect,  ///< By its first bytes and its extension.
  csv,     ///< Separated by commas, semicolons, tabs or bars.
  tsv,     ///< Separated by tabs; if it has none, as `csv`.
  jsonl,   ///< JSON objects, one after another or in an array.
  parquet,
};

/// How to read a date such as `01/02/2024`.
enum class DateOrder : uint8_t {
  detect,  ///< From the other dates of the column; it is an error if they do not tell.
  day_first,
  month_first,
};

/// How to read an input.
struct InputOptions {
  InputFormat format = InputFormat::detect;
  /// Where the rows are going. A column that matches a field, in any letter case and spacing, takes its name and, in a
  /// text format, its type; the types of the others are inferred. Fields that the input lacks may be left out.
  std::optional<Schema> schema = std::nullopt;
  /// When a late value contradicts an inferred type, widen it and start again with `Errc::widened`; a pipe is kept in
  /// a temporary file for that. If false, as an endless stream needs, such a value is an error.
  bool widen = true;
  /// For a partial upsert: a last column, `_unchanged`, lists the columns that a row leaves out, if rows can differ.
  bool partial = false;

  char delimiter = 0;                               ///< 0: detected.
  bool header = true;                               ///< If false, names come from `schema`, or are `column1`, ...
  std::optional<size_t> skip_lines = std::nullopt;  ///< Lines above the header; by default a title is detected.
  std::vector<std::string> nulls = {};              ///< Unquoted CSV fields that are null in any column.
  char decimal_mark = 0;                            ///< `.` or `,`; 0: detected.
  DateOrder date_order = DateOrder::detect;

  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path.
  Resources resources = {};
};

/// Opens a path or URL, or standard input for `-`, and reads enough of it to know the schema. The source keeps the file
/// open, and a copy of `options`.
Result<std::unique_ptr<BatchSource>> open_input(std::string_view path, const InputOptions& options = {});
/// Several inputs, one after another, with their columns matched by name.
Result<std::unique_ptr<BatchSource>> open_inputs(std::span<const std::string> paths, const InputOptions& options = {});

/// Opens files of Debezium JSON events, bare or with their schemas, as rows for `upsert`.
///
/// The columns are those of the rows, then `_op` (`I`, `U`, `D`, or `T` for a truncation), then `_unchanged`, which
/// lists the columns whose value the event did not carry. If `ordering` is a field of the envelope, such as
/// `source.lsn` or `ts_ms`, and not of the rows, it becomes a column of that name. `upsert` refuses a truncation.
Result<std::unique_ptr<BatchSource>> open_debezium(std::span<const std::string> paths, std::string_view ordering,
                                                   const InputOptions& options = {});

}  // namespace lakekit
