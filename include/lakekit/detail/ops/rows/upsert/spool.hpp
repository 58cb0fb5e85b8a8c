// An input, kept so that it can be read again.
#pragma once

#include <memory>
#include <vector>

#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/ops/rows/editor.hpp"

namespace lakekit::detail::rows {

/// Batches in order: the first ones in memory, and the rest in a spill file.
class Spool {
 public:
  Spool(Schema schema, delta::TableLocation table)
      : schema_(std::move(schema)), table_(std::move(table)), room_(memory_share(256 << 20, 10)) {}

  const Schema& schema() const { return schema_; }

  Status add(const Batch& rows);
  Status for_each(const TakeBatch& take) const;

 private:
  Schema schema_;
  delta::TableLocation table_;
  size_t room_;
  std::vector<Batch> held_;
  std::unique_ptr<SpillFile> file_;
  std::vector<ByteRange> spilled_;
  Buffer packed_;
};

}  // namespace lakekit::detail::rows
