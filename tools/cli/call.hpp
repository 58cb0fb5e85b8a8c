// One run of a command: its arguments, its resources, and the ways it has to answer.
#pragma once

#include <atomic>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/progress.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/core/concat.hpp"

namespace lakekit::cli {

/// A named value in a result.
struct Item {
  std::string name;
  Value value;
};
using Record = std::vector<Item>;

/// A list of strings, as one value.
Value list_value(const std::vector<std::string>& texts);
/// A map of strings, as one value.
Value map_value(const Properties& properties);
/// A map from strings to whole numbers, as one value.
Value numbers_value(const std::vector<std::pair<std::string, int64_t>>& numbers);

class Call : public Arguments {
 public:
  Call(const Command& command, Arguments arguments);

  /// From `--threads` and `--memory-limit`.
  const Resources& resources() const { return resources_; }
  /// Shown on a terminal while the work takes long.
  Progress& progress() { return progress_; }

  /// The table that the first operand names.
  Result<Table> open_table() { return Table::open(path(), {.resources = resources_, .on_health = health_remarks()}); }
  /// Makes a remark of each health event.
  HealthCallback health_remarks();

  /// An error that ends the command with exit code 2: `return call.misuse("give --where or --all");`.
  template <class... Parts>
  Error misuse(const Parts&... parts) {
    misused_ = true;
    return detail::fail(Errc::invalid_argument, parts...);
  }
  /// A misuse if more than one of `flags` was given.
  Status at_most_one_of(std::initializer_list<std::string_view> flags);
  bool misused() const { return misused_; }

  /// From now on SIGINT and SIGTERM set the returned flag instead of ending the process.
  const std::atomic<bool>* catch_stop_signals();

  /// The format in force: `table`, `csv`, `tsv`, `jsonl`, `parquet` or `null`.
  std::string format() const;
  /// Prints rows to standard output or `--output`. A batch without rows flushes what has been printed.
  Status print(BatchSource& rows);
  Status print(const Batch& rows);
  Status print(BatchBuilder& rows);
  /// Prints one record: as a row, or on a terminal as a line for each item.
  Status print(const Record& record);
  /// Prints text as it is.
  Status print_text(std::string_view text);
  /// Prints what a changing command did, unless it is `--quiet` without a `--format`. The change stands whatever
  /// becomes of the output, and a script must not run it again, so a failure to print is only a warning.
  Status report(const Record& record);
  /// A remark on standard error, unless `--quiet`.
  void remark(std::string_view line);

 private:
  Resources resources_;
  Progress progress_;
  bool misused_ = false;
};

}  // namespace lakekit::cli
