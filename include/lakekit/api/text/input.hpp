// Reading CSV, TSV, JSON Lines and Parquet files as a stream of batches.
#pragma once

#include <functional>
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

/// Appends to `utf8` the whole characters at the front of `bytes`, and returns how many bytes they took.
using TextDecoder = std::function<Result<size_t>(std::string_view bytes, std::string& utf8)>;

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

  /// Around a CSV field; `'\0'` for none. By default `"`, unless the text reads as well without quoting.
  std::optional<char> quote = std::nullopt;
  bool backslash_escapes = false;  ///< In CSV, `\t`, `\n`, `\"` and the like stand for characters, and `\N` is null.
  /// The types of some columns. They win over `schema`, and are taken at their word: `007` in a long is just 7.
  Schema types = {};
  bool all_text = false;  ///< Columns without a type in `types` or `schema` are strings.
  /// Columns whose values must stay distinct: `1.1` and `1.10` stay text, and `007` is refused if `schema` says long.
  std::vector<std::string> key = {};
  /// Makes a decoder for each reading of a text. Null: the text is UTF-8, UTF-16 or Windows-1252.
  std::function<Result<TextDecoder>()> decoder = nullptr;
  /// Is told, in one line each, of lines that were skipped, and of guesses that another reading was possible for.
  std::function<void(std::string_view remark)> on_remark = nullptr;
  /// If set, a row of text that is malformed or does not fit its types comes here, once, and the reading goes on.
  std::function<Status(std::string_view row, const Error& reason)> on_reject = nullptr;
  /// Is given, once for each Parquet file, the part of its key-value metadata that holds for a copy of its rows.
  std::function<void(Properties metadata)> on_metadata = nullptr;
};

/// Opens a file, a folder or a pattern such as `logs/*.csv.gz`, or standard input for `-`, and reads enough of it to
/// know the schema. Folders named `day=2024-01-31` give a column. The source keeps a copy of `options`.
/// `open_sources` reads tables too.
Result<std::unique_ptr<BatchSource>> open_input(std::string_view path, const InputOptions& options = {});
/// Several inputs, one after another, with their columns matched by name.
Result<std::unique_ptr<BatchSource>> open_inputs(std::span<const std::string> paths, const InputOptions& options = {});

/// Opens files of Debezium JSON events, bare or with their schemas, as rows for `upsert`.
///
/// The columns are those of the rows, then `_op` (`I`, `U`, `D`, `K` for the new half of a key change that lacks
/// values, or `T` for a truncation), then `_unchanged`, which lists the columns whose value the event did not carry. If
/// `ordering` is a field of the envelope, such as `source.lsn` or `ts_ms`, and not of the rows, it becomes a column of
/// that name. `upsert` refuses a truncation.
Result<std::unique_ptr<BatchSource>> open_debezium(std::span<const std::string> paths, std::string_view ordering,
                                                   const InputOptions& options = {});

/// What Debezium's events may not say about themselves.
struct DebeziumOptions {
  /// The source tables whose events are read: `orders`, `public.orders`, `orders_*`. If empty, there must be only one.
  std::vector<std::string> source_tables = {};
  /// For events without schemas, by column: `s`, `ms`, `us` or `ns` for a timestamp, `base64` or `text` for a decimal.
  /// `upsert` stores this with the table, as it does what the events themselves showed.
  Properties sent_as = {};
};

/// The same, with more said about the events.
Result<std::unique_ptr<BatchSource>> open_debezium(std::span<const std::string> paths, std::string_view ordering,
                                                   const InputOptions& options, const DebeziumOptions& events);

}  // namespace lakekit
