// The blocks of a log file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit::detail::hudi {

struct LogBlock {
  /// In the order of their codes.
  enum class Kind : uint32_t { command, deletes, torn, avro, hfile, parquet, captured_changes };

  std::shared_ptr<ReadableFile> file = nullptr;
  uint64_t offset = 0;
  Kind kind = Kind::torn;
  Version instant = 0;      ///< For a torn block, 0 unless its header is whole.
  Version target = 0;       ///< What a command block rolls back.
  bool is_partial = false;  ///< Its records carry only some columns.
  bool is_summary = false;  ///< Log compaction made it of blocks that are still there.
  std::string schema = {};
  ByteRange content = {};

  /// For messages.
  std::string place() const { return concat(file->path(), ", block at byte ", offset); }
};

/// The headers of all blocks. As in Hudi, a block whose lengths do not agree is torn, and ends at the next magic word.
Result<std::vector<LogBlock>> read_log_blocks(const std::shared_ptr<ReadableFile>& file);

/// The records of an Avro or Parquet block: those columns of `wanted` that the block has, in its own types.
Result<std::vector<Batch>> read_records(const LogBlock& block, const Schema& wanted);

/// A key to delete, and the ordering value of the deletion: null if it always wins.
struct Deletion {
  std::string key = {};
  Value ordering = {};
};
/// Calls `visit` for each key of a delete block.
Status read_deletions(const LogBlock& block, const std::function<Status(const Deletion&)>& visit);

}  // namespace lakekit::detail::hudi
