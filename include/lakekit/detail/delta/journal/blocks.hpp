// The journal's file: records that each start on a fresh block. docs/journal-format.md has the layout.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::journal {

inline constexpr std::string_view folder_name = "_journal";
inline constexpr std::string_view file_suffix = ".journal";
inline constexpr size_t block_bytes = 4096;

std::string path_of(const delta::TableLocation& table, std::string_view name);

/// What a record says of itself, as it is stored. A journal numbers its rows from 1, and never starts again.
struct RecordHead {
  uint64_t head_hash = 0;
  uint32_t version = 1;
  uint32_t size = 0;  ///< Of the payload.
  uint64_t payload_hash = 0;
  int64_t first_row = 0;
  int64_t last_row = 0;
  int64_t committed = 0;  ///< The last row that the writer knew to be in the table.

  uint64_t rows() const { return static_cast<uint64_t>(last_row - first_row + 1); }
};

struct Record {
  RecordHead head = {};
  uint64_t block = 0;
};

/// The blocks that a record with a payload of `size` bytes takes.
uint64_t blocks_for(uint64_t size);

/// The records that end after row `after` and have a sound head, in the order of their rows.
/// `Errc::conflict` if the owner cut off free blocks meanwhile: open the file again.
Result<std::vector<Record>> list_records(const ReadableFile& file, int64_t after);
/// False if the payload is torn, damaged or overwritten.
Result<bool> read_payload(const ReadableFile& file, const Record& record, Buffer& payload);

/// The owner's side of the file, for one thread at a time. A block is free once its record's rows are committed.
class Blocks {
 public:
  /// Takes over `file`, which is `size` bytes long and holds `records`. It is meant to have `usual` blocks.
  Blocks(std::unique_ptr<OwnedFile> file, uint64_t size, const std::vector<Record>& records, size_t usual,
         Durability durability);

  size_t count() const { return holders_.size(); }
  /// Writes out new blocks, so that no append changes the file's metadata, and syncs.
  Status grow_to(size_t count);
  /// Where `blocks` free ones lie in a row.
  std::optional<size_t> find_room(size_t blocks, int64_t committed) const;
  /// Fills in the head's hashes, writes and syncs. Any failure but a lack of memory is `Errc::outcome_unknown`.
  Status write(size_t block, RecordHead head, Bytes payload);

 private:
  Status sync() { return durability_ == Durability::none ? Status() : file_->sync(); }
  void shrink(int64_t committed);

  std::unique_ptr<OwnedFile> file_;
  size_t usual_;
  Durability durability_;
  std::vector<int64_t> holders_;  // for each block, the last row of its record
  size_t next_ = 0;
  Buffer image_;
};

}  // namespace lakekit::detail::journal
