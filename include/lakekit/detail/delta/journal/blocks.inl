// Writing and finding the journal's records.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/delta/journal/blocks.hpp"

namespace lakekit::detail::journal {

/// Every block starts with a mark, which is zero unless a record starts there. So no row can pass for a head.
inline constexpr std::string_view start_mark = "LKJR";
inline constexpr size_t mark_bytes = start_mark.size();
inline constexpr size_t block_content = block_bytes - mark_bytes;
/// The head is stored twice, so that a damaged record can still say which rows it held.
inline constexpr size_t heads_bytes = 2 * sizeof(RecordHead);
static_assert(sizeof(RecordHead) == 48);

LAKEKIT_INLINE std::string path_of(const delta::TableLocation& table, std::string_view name) {
  return table.file(concat(folder_name, '/', name, file_suffix));
}

LAKEKIT_INLINE uint64_t blocks_for(uint64_t size) {
  return (heads_bytes + size + block_content - 1) / block_content;
}

inline uint64_t hash_of(const RecordHead& head) {
  return xxh3({reinterpret_cast<const uint8_t*>(&head) + sizeof head.head_hash, sizeof head - sizeof head.head_hash});
}

inline std::optional<RecordHead> head_of(const uint8_t* block) {
  if (load<uint32_t>(block) == 0) return std::nullopt;
  for (const size_t at : {mark_bytes, mark_bytes + sizeof(RecordHead)}) {
    const auto head = load<RecordHead>(block + at);
    if (head.head_hash == hash_of(head)) return head;
  }
  return std::nullopt;
}

inline bool has_sound_rows(const RecordHead& head) {
  return head.committed >= 0 && head.committed < head.first_row && head.first_row <= head.last_row &&
         head.last_row < INT64_MAX / 2 && head.last_row - head.first_row < int64_t{head.size};
}

LAKEKIT_INLINE Result<std::vector<Record>> list_records(const ReadableFile& file, int64_t after) {
  constexpr uint64_t step = 16;
  const uint64_t blocks = file.size() / block_bytes;
  std::vector<Record> records;
  Buffer part;
  for (uint64_t block = 0; block < blocks; ++block) {
    if (block % step == 0) {
      const Status read = file.read(block * block_bytes, std::min(step, blocks - block) * block_bytes, part);
      if (!read && read.error().code() == Errc::corrupt) return fail(Errc::conflict, read.error().message());
      if (!read) return read.error();
    }
    const std::optional<RecordHead> head = head_of(part.data() + block % step * block_bytes);
    if (head && head->version != RecordHead().version) {
      return fail(Errc::unsupported, file.path(), ": the journal has version ", head->version,
                  "; flush it with the lakekit that wrote it");
    }
    if (head && has_sound_rows(*head) && head->last_row > after) records.push_back({*head, block});
  }
  if (records.empty()) return records;
  std::qsort(records.data(), records.size(), sizeof(Record), [](const void* a, const void* b) {
    const int64_t ahead = static_cast<const Record*>(a)->head.last_row - static_cast<const Record*>(b)->head.last_row;
    return (ahead > 0) - (ahead < 0);
  });
  return records;
}

LAKEKIT_INLINE Result<bool> read_payload(const ReadableFile& file, const Record& record, Buffer& payload) {
  const uint64_t blocks = blocks_for(record.head.size);
  const Status read = file.read(record.block * block_bytes, blocks * block_bytes, payload);
  if (!read && read.error().code() == Errc::corrupt) return false;
  if (!read) return read.error();
  size_t size = 0;
  for (size_t block = 0; block < blocks; ++block) {
    const size_t start = mark_bytes + (block == 0 ? heads_bytes : 0);
    std::memmove(payload.data() + size, payload.data() + block * block_bytes + start, block_bytes - start);
    size += block_bytes - start;
  }
  payload.truncate(record.head.size);
  return xxh3(payload.bytes()) == record.head.payload_hash;
}

LAKEKIT_INLINE Blocks::Blocks(std::unique_ptr<OwnedFile> file, uint64_t size, const std::vector<Record>& records,
                              size_t usual, Durability durability)
    : file_(std::move(file)),
      usual_(usual),
      durability_(durability),
      holders_(static_cast<size_t>(size / block_bytes)) {
  for (const Record& record : records) {
    const uint64_t end = std::min<uint64_t>(record.block + blocks_for(record.head.size), count());
    for (next_ = static_cast<size_t>(record.block); next_ < end; ++next_) holders_[next_] = record.head.last_row;
  }
}

LAKEKIT_INLINE Status Blocks::grow_to(size_t wanted) {
  LAKEKIT_CHECK(image_.reset(block_bytes));
  std::memset(image_.data(), 0, block_bytes);
  // A block at a time: after one large write the kernel may cache large pages, and write a whole one for each append.
  for (size_t block = count(); block < wanted; ++block) {
    LAKEKIT_CHECK(file_->write_at(uint64_t{block} * block_bytes, image_.bytes()));
    holders_.push_back(0);
  }
  return sync();
}

LAKEKIT_INLINE std::optional<size_t> Blocks::find_room(size_t blocks, int64_t committed) const {
  // Going round spreads the wear. What lies beyond the usual size is the last resort, so that it can be given back.
  const std::pair<size_t, size_t> ranges[] = {{next_, std::min(usual_, count())}, {0, count()}};
  for (const auto& [begin, end] : ranges) {
    for (size_t block = begin, run = 0; block < end; ++block) {
      run = holders_[block] <= committed ? run + 1 : 0;
      if (run == blocks) return block + 1 - blocks;
    }
  }
  return std::nullopt;
}

inline void Blocks::shrink(int64_t committed) {
  if (count() <= usual_) return;
  for (size_t block = usual_; block < count(); ++block) {
    if (holders_[block] > committed) return;
  }
  // After a failure the file is long or short, and either will do.
  static_cast<void>(file_->truncate(uint64_t{usual_} * block_bytes));
  holders_.erase(holders_.begin() + static_cast<ptrdiff_t>(usual_), holders_.end());
}

LAKEKIT_INLINE Status Blocks::write(size_t block, RecordHead head, Bytes payload) {
  const auto blocks = static_cast<size_t>(blocks_for(payload.size()));
  LAKEKIT_CHECK(image_.reset(blocks * block_bytes));
  std::memset(image_.data(), 0, image_.size());
  head.size = static_cast<uint32_t>(payload.size());
  head.payload_hash = xxh3(payload);
  head.head_hash = hash_of(head);
  std::memcpy(image_.data(), start_mark.data(), mark_bytes);
  store(image_.data() + mark_bytes, head);
  store(image_.data() + mark_bytes + sizeof head, head);
  for (size_t at = mark_bytes + heads_bytes; !payload.empty(); at += mark_bytes) {
    const size_t size = std::min(payload.size(), block_bytes - at % block_bytes);
    std::memcpy(image_.data() + at, payload.data(), size);
    payload = payload.subspan(size);
    at += size;
  }
  for (next_ = block; next_ < block + blocks; ++next_) holders_[next_] = head.last_row;
  Status written = file_->write_at(uint64_t{block} * block_bytes, image_.bytes());
  if (written) written = sync();
  if (!written) return fail(Errc::outcome_unknown, written.error().message(), "; the rows may be in the journal");
  shrink(head.committed);
  return {};
}

}  // namespace lakekit::detail::journal
