// Putting one column of a scan together from its leaves.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lakekit/detail/parquet/read/decode/leaf_reader.hpp"
#include "lakekit/detail/parquet/read/plan/planner.hpp"

namespace lakekit::detail::pq_read {

class ColumnReader {
 public:
  /// Starts a row group, keeping its memory. `binding` and `unit` must outlive the reading.
  Status open(const Binding& binding, const Unit& unit, Workspace& workspace);

  /// True if `read` takes `Rows::chosen`.
  bool can_choose() const;
  /// Makes `out` those rows, which number `count`. They lie after all that were read before the last call.
  Status read(Rows rows, size_t count, Column& out);

  /// Adds the parts of the file that the unit needs.
  Status plan_reads(std::vector<ByteRange>& reads);

 private:
  Result<Entries> read_stored(Rows rows, Column& out);
  Result<Entries> read_leaf(Rows rows, Column& out);
  Result<Entries> read_nested(Rows rows, Column& out);
  Status finish_nested(const Entries& entries, Column& out);
  Status read_constant(size_t rows, Column& out);
  Status read_positions(std::span<const RowRange> runs, size_t rows, Column& out) const;
  Error locate(const Error& error) const;

  const Binding* binding_ = nullptr;
  const Unit* unit_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::unique_ptr<LeafReader> leaf_;
  std::vector<ColumnReader> children_;
  Column held_;  // a constant's rows, or values as stored, before they are cast or unshredded
};

}  // namespace lakekit::detail::pq_read
