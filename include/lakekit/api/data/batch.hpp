// Batches of rows, and streams of batches.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/data/column.hpp"

namespace lakekit {

/// The rows in a batch unless an option says otherwise; a few columns of this length stay in the L2 cache.
inline constexpr size_t default_batch_rows = 4096;

/// Rows held as one column for each field of the schema. A copy shares the buffers and stays valid. Any number of
/// threads may read one.
struct Batch {
  Schema schema = {};
  std::vector<Column> columns = {};
  size_t rows = 0;

  /// The column `name`, read as `T`; the view borrows this batch. It is an error if it is missing or holds another
  /// type.
  template <class T>
  Result<ColumnView<T>> column(std::string_view name) const {
    LAKEKIT_TRY(const size_t index, schema.index_of(name));
    const Type& type = columns[index].type;
    if (!detail::viewable_as<T>(type)) {
      return detail::fail(Errc::invalid_argument, "column '", name, "' holds ", type.to_string(),
                          "; ask for the matching C++ type");
    }
    return ColumnView<T>(columns[index]);
  }
};

/// A stream of batches: a scan, a text file, rows in memory. Use it from one thread at a time.
class BatchSource {
 public:
  virtual ~BatchSource() = default;

  /// The schema of every batch.
  virtual const Schema& schema() const = 0;

  /// The next batch, valid until the next call, or null at the end.
  ///
  /// A batch without rows means "nothing yet": a source that waits on a pipe gives one now and then, so that its
  /// consumer can look at the clock. After `Errc::widened`, `schema()` has changed and the stream starts again: drop
  /// what was read and carry on.
  virtual Result<const Batch*> next() = 0;

  /// Where a row of the latest batch came from, for messages: `orders.csv, line 17`. Empty if unknown.
  virtual std::string place_of(size_t /*row*/) const { return {}; }
};

/// Calls `visit(const Batch&)` for each remaining batch of a stream. `visit` returns nothing, or a `Status` whose
/// failure ends the walk. After `Errc::widened`, drop what was seen and call it again.
template <class Visit>
Status for_each_batch(BatchSource& source, Visit&& visit) {
  while (true) {
    LAKEKIT_TRY(const Batch* batch, source.next());
    if (!batch) return {};
    if constexpr (std::is_void_v<decltype(visit(*batch))>) {
      visit(*batch);
    } else {
      LAKEKIT_CHECK(visit(*batch));
    }
  }
}

/// Batches in memory, as a stream. It keeps copies, which share the buffers.
class BatchList final : public BatchSource {
 public:
  BatchList(Schema schema, std::vector<Batch> batches) : schema_(std::move(schema)), batches_(std::move(batches)) {}
  explicit BatchList(const Batch& batch) : BatchList(batch.schema, {batch}) {}

  const Schema& schema() const override { return schema_; }
  Result<const Batch*> next() override { return next_ < batches_.size() ? &batches_[next_++] : nullptr; }

 private:
  Schema schema_;
  std::vector<Batch> batches_;
  size_t next_ = 0;
};

}  // namespace lakekit
