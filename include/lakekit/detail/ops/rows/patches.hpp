// New values for stored rows that keep their places, held until their file is rewritten.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "lakekit/detail/write/buckets.hpp"
#include "lakekit/detail/write/splice/source_file.hpp"

namespace lakekit::detail::rows {

/// Where a row is stored: a file of an `Editor`, and a position in it.
struct Origin {
  uint32_t file = 0;
  uint64_t row = 0;
};

/// Patches are kept, and spilled, by windows of neighbouring rows, each small enough to be sorted in memory.
class Patches {
 public:
  /// Only `columns` of the table, which ascend, can differ from the stored rows.
  Patches(const delta::TableLocation& table, std::vector<size_t> columns);

  std::span<const size_t> columns() const { return columns_; }

  /// Takes those of `rows`, in the table's schema, that `chosen` lists, in any order of origins. A row is struck from
  /// `chosen` if memory is too short to keep it in its place.
  Status add(const Batch& rows, std::span<const Origin> origins, std::vector<uint32_t>& chosen);
  /// Takes all of `rows`, whose `positions` ascend from call to call. It cannot be mixed with `add`.
  Status append(const Batch& rows, uint32_t file, const Column& positions);

  /// The columns in which a patch for a row of the row group differs from the stored value.
  Result<std::vector<size_t>> changed_columns(uint32_t file, const writing::SourceFile& source, size_t group);
  /// Gives `take` the stored `rows` with the patches in `wanted` columns, in one batch or more. Such a column may be
  /// empty if every row has a patch.
  Status apply(uint32_t file, const Batch& rows, std::span<const uint64_t> positions, std::span<const size_t> wanted,
               const writing::TakeRows& take);

 private:
  struct Window {
    uint32_t bucket = 0;
    uint64_t bytes = 0;
  };
  /// A file, and the position after the window's last.
  using WindowEnd = std::pair<uint32_t, uint64_t>;

  Batch patch_of(const Batch& rows, Column positions) const;
  Result<bool> load(uint32_t file, uint64_t position);
  std::span<const uint64_t> loaded_between(uint64_t begin, uint64_t end) const;
  size_t index_of(std::span<const uint64_t> loaded) const;

  std::vector<size_t> columns_;
  size_t window_bytes_;
  uint64_t window_rows_ = 0;
  writing::Buckets buckets_;
  std::map<WindowEnd, Window> windows_;
  Reservation memory_;
  Schema schema_;
  WindowEnd loaded_end_ = {};
  Batch loaded_;  // `columns_`, and then the positions, in their order
};

}  // namespace lakekit::detail::rows
