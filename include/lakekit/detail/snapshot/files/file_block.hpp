// A block of the statistics index: some files in columns, under bounds that cover them all.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/snapshot/codes/columns.hpp"
#include "lakekit/detail/snapshot/files/file_list.hpp"

namespace lakekit::detail::index {

inline constexpr size_t block_files = 4096;

/// `adds` is a column of `delta::add_type()`, with 1 to `block_files` rows.
Result<std::string> encode_file_block(const Column& adds, const std::shared_ptr<const delta::Definition>& table,
                                      Compressor& compressor);

/// Decodes only what it is asked for, each time it is asked.
class FileBlock final : public snapshot::FileChunk {
 public:
  /// `table` is the definition that its bounds were encoded under; null if it has none.
  Status open(Buffer section, std::shared_ptr<const delta::Definition> table);

  delta::FileTotals totals() const override { return totals_; }
  Result<Column> adds(std::span<const uint32_t> rows) const override;
  Result<Column> all_adds() const override;
  Result<Column> paths() const override;
  Result<Column> brief_field(size_t field) const override;
  Result<Column> record_counts() const override;
  Result<ColumnStatistics> statistics(const delta::StatisticsLeaf& leaf) const override;
  Result<Column> partition_values(const Field& field) const override;
  Result<bool> may_match(const delta::Definition& table, const BoundExpr& filter) const override;

  /// The stored size of each column.
  Result<std::vector<Description::Part>> parts() const;

 private:
  static constexpr size_t field_count = 11;
  size_t length() const { return static_cast<size_t>(totals_.files); }
  Result<Column> read_field(size_t field, std::span<const uint32_t> rows,
                            std::span<const std::string> names = {}) const;

  Buffer section_;
  std::shared_ptr<const delta::Definition> table_;
  delta::FileTotals totals_;
  Bytes fields_[field_count];
  Bytes record_counts_;
  Bytes bounds_;
};

/// A column of `delta::add_type()`, with 1 to 4,096 rows, held as the index would store it: some tens of bytes a file.
Result<std::shared_ptr<const snapshot::FileChunk>> encoded_chunk(const Column& adds);

}  // namespace lakekit::detail::index
