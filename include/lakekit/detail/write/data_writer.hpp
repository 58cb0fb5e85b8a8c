// Turning rows into the data files of a Delta table.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/delta/actions/actions.hpp"
#include "lakekit/detail/delta/files/file_maker.hpp"

namespace lakekit::detail::writing {

/// Splits rows by partition, gives columns their physical names and ids, and writes files of about the target size,
/// with Bloom filters on the table's key. However the rows of many partitions are mixed, it keeps few files open and
/// makes no needless small ones: what does not fit in memory is spilled. Folders are not synced; the commit does that.
class DataWriter {
 public:
  /// `table` gives the place, schema, partition columns and properties. Nothing is created before the first row.
  static Result<DataWriter> open(const Snapshot& table, const delta::FileOptions& options);

  DataWriter(DataWriter&& other) noexcept;
  DataWriter& operator=(DataWriter&& other) noexcept;
  /// Removes every file that `finish` has not handed over.
  ~DataWriter();

  /// `rows` has the table's columns, in its order and types, partition columns included.
  Status write(const Batch& rows);
  /// Closes the files, and hands them over to the caller. It can then be used again.
  Result<std::vector<delta::AddFile>> finish();
  /// For a caller that fills some files itself. `finish` hands those over too.
  delta::FileMaker& maker();

 private:
  struct State;
  explicit DataWriter(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace lakekit::detail::writing
