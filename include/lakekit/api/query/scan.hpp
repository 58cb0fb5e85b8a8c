// Reading rows: the same options and the same stream for a Parquet file and for a table.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/query/expr.hpp"

namespace lakekit {
namespace detail::pq_read {
class Pipeline;
}

/// Which rows and columns to read.
struct ScanOptions {
  /// In output order; none means all. `a.b` is field `b` of the struct `a`, and comes out as a column called `a.b`.
  std::vector<std::string> columns = {};
  Expr where = {};                               ///< Exact: only rows where it is true come out.
  std::optional<uint64_t> limit = std::nullopt;  ///< At most this many rows.
  size_t batch_rows = default_batch_rows;        ///< At most this many in a batch, up to 2^20; fewer if they are wide.
  Resources resources = {};                      ///< Threads change neither the rows nor their order.
};

/// What a scan has read, and what each level of pruning has spared it.
struct ScanMetrics {
  uint64_t files_total = 0;                       ///< In the dataset.
  uint64_t files_skipped_by_partition = 0;        ///< Ruled out by their partition values.
  uint64_t files_skipped_by_statistics = 0;       ///< Ruled out by the table's statistics.
  uint64_t files_read = 0;                        ///< Opened.
  uint64_t row_groups_total = 0;                  ///< In the files that were opened.
  uint64_t row_groups_skipped_by_statistics = 0;  ///< Ruled out by the footer or the page index.
  uint64_t row_groups_skipped_by_bloom = 0;       ///< Ruled out by a Bloom filter.
  uint64_t row_groups_read = 0;                   ///< Looked into.
  uint64_t rows_skipped_by_page_index = 0;        ///< In the row groups that were read.
  uint64_t pages_skipped = 0;                     ///< Passed over, since no wanted row is in them.
  uint64_t pages_read = 0;                        ///< Dictionaries included.
  uint64_t bytes_read = 0;                        ///< From data files, footers included.
  uint64_t rows = 0;                              ///< Returned.
  Duration decompression_time = {};               ///< Summed over threads.
};

/// A running scan. It keeps what it reads from alive. After an error, `next` repeats that error.
class Scan final : public BatchSource {
 public:
  /// For the library's own use.
  explicit Scan(std::unique_ptr<detail::pq_read::Pipeline> pipeline);
  Scan(Scan&& other) noexcept;
  Scan& operator=(Scan&& other) noexcept;
  ~Scan() override;

  const Schema& schema() const override;
  /// Never a batch without rows.
  Result<const Batch*> next() override;
  std::string place_of(size_t row) const override;

  /// The counts so far.
  ScanMetrics metrics() const;

 private:
  std::unique_ptr<detail::pq_read::Pipeline> pipeline_;
};

}  // namespace lakekit
