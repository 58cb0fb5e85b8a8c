// The keys that upserts deleted, and the ordering value of each delete. docs/upserts.md describes the files.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/ops/rows/editor.hpp"
#include "lakekit/detail/ops/rows/keys.hpp"

namespace lakekit::detail::rows {

/// The deleted keys of a transaction's table. Its batches hold `Identity::columns`. A table without an ordering column
/// remembers none, since no row can be late there.
class DeletedKeys {
 public:
  static Result<DeletedKeys> open(Staging& staging, const Identity& identity);

  bool empty() const { return live_.empty(); }
  /// Those within the retention. A key may come more than once.
  Status for_each(const TakeBatch& take) const;

  Status add(const Batch& keys);
  /// Stages what `add` was given.
  Status finish();

 private:
  struct Stored {
    delta::Anchor anchor;
    int64_t level = 0;
  };

  explicit DeletedKeys(Staging& staging) : staging_(&staging) {}
  std::string path_of(const delta::Anchor& anchor) const;
  Status read(const Stored& file, const TakeBatch& take) const;
  Status start_file();

  Staging* staging_;
  Schema schema_;
  std::string signature_;
  Timestamp now_;
  Timestamp oldest_;
  bool enabled_ = false;
  std::vector<Stored> live_;
  std::vector<delta::SetTransaction> anchor_changes_;
  std::string path_;
  std::shared_ptr<WritableFile> file_;
  std::optional<ParquetWriter> writer_;
};

}  // namespace lakekit::detail::rows
