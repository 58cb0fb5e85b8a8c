// One run of a command: its arguments, its resources, and the ways it has to answer.
#pragma once

#include <atomic>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/progress.hpp"
#include "lakekit/core/concat.hpp"
#include "lakekit/core/resources.hpp"
#include "lakekit/data/batch.hpp"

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

class Call : public Arguments {
 public:
  Call(const Command& command, Arguments arguments);

  /// From `--threads` and `--memory-limit`.
  const Resources& resources() const { return resources_; }
  /// Shown on a terminal while the work takes long.
  Progress& progress() { return progress_; }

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

  /// The format in force: `table`, `csv`, `jsonl`, `parquet` or `null`.
  std::string format() const;
  /// Prints rows to standard output or `--output`. A batch without rows flushes what has been printed.
  Status print(BatchSource& rows);
  Status print(const Batch& rows);
  /// Prints one record: as a row, or on a terminal as a line for each item.
  Status print(const Record& record);
  /// Prints text as it is.
  Status print_text(std::string_view text);
  /// Prints what a changing command did, unless it is `--quiet` without a `--format`.
  Status report(const Record& record);
  /// A remark on standard error, unless `--quiet`.
  void remark(std::string_view line);

 private:
  Resources resources_;
  Progress progress_;
  bool misused_ = false;
};

}  // namespace lakekit::cli
