// Holding a data file against what the log says of it.
#pragma once

#include <optional>

#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/read/audit.hpp"
#include "lakekit/detail/parquet/read/scan/file_scan.hpp"
#include "lakekit/detail/rules/delta/definition.hpp"

namespace lakekit::detail::rules {

/// Checks an `add` by the last definition under which it is live. Vacuum may have taken a file that no longer is.
Status check_added_file(Inquiry& inquiry, const delta::Definition& table, const FileEntry& add, bool is_live);
/// False if the file's partition values cannot be read.
bool check_partition_values(const delta::Definition& table, const FileEntry& file);
/// Gives `take` the rows that the file's deletion vector leaves. `scan` is a `table_scan`, perhaps with other columns.
Status read_rows(const Inquiry& inquiry, const delta::Definition& table, FileScan scan, const FileEntry& file,
                 const TakeBatch& take);

/// Compares the columns of a file with the table's. False if the file cannot be read as the table.
bool check_stored_columns(const delta::Definition& table, const FileEntry& add, const ParquetReader& file);

/// What the live rows of a file hold.
struct FileTruth {
  int64_t stored_rows = 0;
  int64_t deleted_rows = 0;
  std::vector<FooterStatistics> columns = {};  ///< Empty if the rows were not read.
};

/// An empty entry for each column that statistics can describe.
std::vector<FooterStatistics> blank_statistics(const delta::Definition& table);
void check_file_statistics(const delta::Definition& table, const StatisticsClaim& claim, const FileTruth& truth);

/// The NOT NULL columns, constraints, invariants, generated columns and identity columns of a table.
class RowRules {
 public:
  /// Reports, at `site`, a rule that cannot be evaluated.
  RowRules(const delta::Definition& table, const Site& site);

  /// Reports the first row that breaks each rule.
  Status check(const Batch& rows, const Site& site);

 private:
  struct Test {
    BoundExpr expression;
    std::string claim;
    std::optional<size_t> generated_column;

    /// How many rows come before the first that breaks it.
    Result<size_t> rows_kept(const Batch& rows);
    Result<bool> is_kept_in_some_zone(const Batch& rows, size_t row);
  };

  void add_test(std::string_view what, std::string_view sql, std::optional<size_t> generated_column, const Site& site);
  Result<bool> holds(Test& test, const Batch& rows, const Site& site) const;

  const delta::Definition& table_;
  std::vector<Test> tests_;
  bool columns_sound_ = true;
};

/// Holds a commit's change files, and its actions without `dataChange`, against its rows. `live` is the version before.
/// A missing change file is a fault only if vacuum cannot have taken it, which `older_changes_remain` shows.
Status check_changes(Inquiry& inquiry, const delta::Definition& table, const Ledger& commit, const Ledger& live,
                     bool& older_changes_remain);

}  // namespace lakekit::detail::rules
