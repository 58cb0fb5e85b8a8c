// Reading and writing the rows that are deleted from a file.
#pragma once

#include <string>

#include "lakekit/detail/codec/roaring/roaring.hpp"
#include "lakekit/detail/delta/actions/actions.hpp"
#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::snapshot {

/// Checks the size, the CRC and the cardinality.
Result<RoaringBitmap> read_deletion_vector(const delta::TableLocation& table, const delta::DeletionVector& vector);
/// The path in `table.storage` of the file that holds it; empty if it is inline.
Result<std::string> deletion_vector_path(const delta::TableLocation& table, const delta::DeletionVector& vector);

/// Gathers the vectors of one commit into one file.
class DeletionVectorWriter {
 public:
  DeletionVectorWriter();

  /// `rows` is all that is deleted from the file, old and new. The result is valid once the file is stored.
  Result<delta::DeletionVector> add(const RoaringBitmap& rows);

  /// True before the first `add`.
  bool empty() const { return content_.size() <= 1; }
  /// Where to store it, relative to the table's folder.
  const std::string& name() const { return name_; }
  /// What to store.
  Bytes content() const { return as_bytes(content_); }

 private:
  std::string encoded_id_;
  std::string name_;
  std::string content_;
};

}  // namespace lakekit::detail::snapshot
