// Turning rows into the data files of a Delta table.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lakekit/codec/compression.hpp"
#include "lakekit/log/actions.hpp"
#include "lakekit/log/snapshot.hpp"
#include "lakekit/storage/storage.hpp"

namespace lakekit::detail::files {

struct DataWriterOptions {
  std::optional<Compression> compression = std::nullopt;  ///< Default: the table's, else zstd.
  uint64_t target_file_size = 0;  ///< A file ends at about this size. 0: the table's, else 256 MiB.
  bool data_change = true;        ///< Copied into the actions.
  /// Files go under `_change_data/` and get no statistics. Batches end with one more column, the string `_change_type`.
  bool change_data = false;
  Durability durability = Durability::full;
  Resources resources = {};
};

/// `given`, or if that is 0 the table's target, or else the default.
uint64_t target_file_size(const Snapshot& table, uint64_t given);

/// Splits rows by partition, gives columns their physical names and ids, and writes files of about the target size,
/// with Bloom filters on the table's key. However the rows of many partitions are mixed, it keeps few files open and
/// makes no needless small ones: what does not fit in memory is spilled. Folders are not synced; the commit does that.
class DataWriter {
 public:
  /// `table` gives the place, schema, partition columns and properties. Nothing is created before the first row.
  static Result<DataWriter> open(const Snapshot& table, const DataWriterOptions& options);

  DataWriter(DataWriter&& other) noexcept;
  DataWriter& operator=(DataWriter&& other) noexcept;
  /// Removes every file that `finish` has not handed over.
  ~DataWriter();

  /// `rows` has the table's columns, in its order and types, partition columns included.
  Status write(const Batch& rows);
  /// Closes the files, and hands them over to the caller. It can then be used again.
  Result<std::vector<delta::AddFile>> finish();

 private:
  struct State;
  explicit DataWriter(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace lakekit::detail::files
