// An object, read by ranges in few requests.
#pragma once

#include <map>
#include <memory>

#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/storage/s3/client.hpp"

namespace lakekit::detail::s3 {

/// What opening an object of unknown size fetches.
inline constexpr uint64_t tail_size = 64 << 10;

/// Announced ranges are merged or cut into blocks, each fetched whole when it is first touched. A read outside them, or
/// of a block that has had to make room for others, fetches just what it needs.
class Download final : public ReadableFile {
 public:
  /// Without a `size`, it learns it by fetching the end of the object, where Parquet keeps its footer.
  static Result<std::shared_ptr<Download>> open(std::shared_ptr<Client> client, Object object,
                                                std::optional<uint64_t> size);
  Download(std::shared_ptr<Client> client, Object object, uint64_t size);

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return size_; }
  LAKEKIT_INLINE Status read_into(uint64_t offset, std::span<uint8_t> out) const override;
  LAKEKIT_INLINE void will_read(std::span<const ByteRange> ranges) const override;

 private:
  struct Block {
    ByteRange range;
    uint64_t last_use = 0;  ///< 0 until it is touched. Guarded by the file's mutex.
    Mutex fetching;
    Buffer bytes;
  };

  Result<Buffer> fetch(ByteRange range) const;
  /// Copies from `offset` to the end of the block or the gap there, and returns the count.
  Result<size_t> read_some(uint64_t offset, std::span<uint8_t> out) const;
  // These three need the mutex.
  void plan(ByteRange range, uint64_t block_size) const;
  void add_block(ByteRange range) const;
  void touch(Block& block) const;

  std::shared_ptr<Client> client_;
  Object object_;
  std::string path_;
  uint64_t size_;

  mutable Mutex mutex_;
  mutable std::map<uint64_t, std::shared_ptr<Block>> blocks_;  ///< By where they end. They do not overlap.
  mutable std::map<uint64_t, uint64_t> ends_by_use_;           ///< The touched ones, least recently used first.
  mutable uint64_t held_bytes_ = 0;
  mutable uint64_t uses_ = 0;
  mutable std::string etag_;
};

}  // namespace lakekit::detail::s3
