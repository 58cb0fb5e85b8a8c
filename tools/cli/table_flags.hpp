// Flags that several commands and the C API share, and the options they stand for.
#pragma once

#include <algorithm>

#include "cli/arguments.hpp"
#include "lakekit/api/ops/rows.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/cores.hpp"

namespace lakekit::cli {

inline constexpr Flag threads_flag = {"threads", Kind::number, "N",
                                      "work on N threads (default 1; 0 is one for each core)"};
inline constexpr Flag memory_limit_flag = {"memory-limit", Kind::size, "SIZE",
                                           "stay within this much memory, such as 16MiB or 1GB"};
inline constexpr Flag durability_flag = {"durability", Kind::choice, "full|none",
                                         "none syncs nothing, so a power cut may damage the table"};
inline constexpr Flag txn_flag = {"txn", Kind::text, "APP:N",
                                  "do nothing if APP has committed N or later; a stream resumes where it stopped"};
inline constexpr Flag mode_flag = {"mode", Kind::choice, "append|overwrite|overwrite-partitions|error",
                                   "what to do if the table exists; append by default"};
inline constexpr Flag replace_where_flag = {"replace-where", Kind::expression, "EXPR",
                                            "overwrite only these rows; all input must match too"};

inline Resources resources_of(const Arguments& given) {
  constexpr int64_t most_threads = 256;
  const int64_t asked = given.number("threads").value_or(1);
  const int64_t threads = std::clamp<int64_t>(asked == 0 ? detail::core_count() : asked, 1, most_threads);
  const auto limit = given.size("memory-limit");
  return {.memory = limit ? memory_limit(*limit) : nullptr, .threads = static_cast<unsigned>(threads)};
}

inline Durability durability_of(const Arguments& given) {
  return given.text("durability") == "none" ? Durability::none : Durability::full;
}

inline Result<std::optional<TxnId>> txn_of(const Arguments& given) {
  if (!given.has("txn")) return std::nullopt;
  const std::string text = given.text("txn");
  const size_t colon = text.rfind(':');
  const auto number = colon == std::string::npos ? std::nullopt : detail::parse_int(text.substr(colon + 1));
  if (colon == 0 || !number || *number < 0) {
    return detail::fail(Errc::invalid_argument, "--txn takes a name and a number, such as loader:17");
  }
  return TxnId{text.substr(0, colon), *number};
}

inline WriteMode mode_of(const Arguments& given) {
  if (given.text("mode") == "overwrite") return WriteMode::overwrite;
  return given.text("mode") == "error" ? WriteMode::error : WriteMode::append;
}

/// `Table::write`, or `overwrite_partitions` if `--mode` asks for that.
inline Result<WriteReport> write_as_given(const Arguments& given, Table& table, BatchSource& rows,
                                          const WriteOptions& options, const CommitOptions& commits) {
  if (given.text("mode") != "overwrite-partitions") return table.write(rows, options, commits);
  return overwrite_partitions(table, rows, options, commits.txn);
}

inline std::vector<Flag> with_time_travel(std::vector<Flag> flags) {
  flags.insert(flags.begin(), {{"version", Kind::number, "N", "as of this version"},
                               {"timestamp", Kind::timestamp, "T", "as of this time (ISO 8601; UTC without an offset)"},
                               {"savepoint", Kind::text, "NAME", "as of this savepoint"}});
  return flags;
}

inline AsOf as_of(const Arguments& given) {
  return {.version = given.number("version"),
          .timestamp = given.timestamp("timestamp"),
          .savepoint = given.text("savepoint")};
}

inline std::vector<Flag> with_selection(std::vector<Flag> flags) {
  flags.insert(flags.begin(), {{"columns", Kind::names, "a,b", "only these columns; a.b is a field of a struct"},
                               {"where", Kind::expression, "EXPR", "only rows where this SQL is true"},
                               {"limit", Kind::number, "N", "at most N rows"}});
  return flags;
}

inline ScanOptions scan_options(const Arguments& given, const Resources& resources) {
  return {.columns = given.names("columns"),
          .where = given.expression("where"),
          .limit = given.number("limit"),
          .resources = resources};
}

inline std::vector<Flag> with_definition(std::vector<Flag> flags) {
  flags.insert(flags.end(),
               {{"partition-by", Kind::names, "a,b", "a folder for each value of these columns"},
                {"key", Kind::names, "a,b", "the columns that identify a row; rows are then replaced by key"},
                {"ordering", Kind::text, "COL", "of two rows with one key, the greater value here wins"},
                {"table-type", Kind::choice, "cow|mor", "change rows by rewriting files, or with deletion vectors"},
                {"property", Kind::pairs, "K=V", "a table property"}});
  return flags;
}

inline TableDefinition definition_of(const Arguments& given) {
  TableDefinition definition = {.partition_by = given.names("partition-by"),
                                .key = given.names("key"),
                                .ordering = given.text("ordering"),
                                .properties = given.pairs("property")};
  if (given.has("table-type")) {
    definition.type = given.text("table-type") == "mor" ? TableType::merge_on_read : TableType::copy_on_write;
  }
  return definition;
}

}  // namespace lakekit::cli
