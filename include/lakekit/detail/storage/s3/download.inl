// An object, read by ranges in few requests.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"

#if LAKEKIT_WITH_S3 || defined(LAKEKIT_COMPILE_ONCE)  // otherwise nothing can call it, and it is slow to compile
#include "lakekit/detail/storage/s3/download.hpp"

namespace lakekit::detail::s3 {

/// Fetching this much unwanted data costs less than another round trip.
inline constexpr uint64_t max_gap = 64 << 10;
inline constexpr uint64_t min_block_size = 128 << 10;
inline constexpr uint64_t max_block_size = 8 << 20;

/// What one open object may hold.
inline uint64_t block_memory() {
  return memory_share(64 << 20, 16);
}

/// The size of the whole object that `reply` is a part of.
inline std::optional<int64_t> object_size(const Reply& reply) {
  if (reply.status == 200) return static_cast<int64_t>(reply.body.size());
  const std::string_view range = reply.header("content-range");
  return parse_int(range.substr(range.rfind('/') + 1));
}

LAKEKIT_INLINE Download::Download(std::shared_ptr<Client> client, Object object, uint64_t size)
    : client_(std::move(client)), object_(std::move(object)), path_(object_.path()), size_(size) {}

LAKEKIT_INLINE Result<std::shared_ptr<Download>> Download::open(std::shared_ptr<Client> client, Object object,
                                                                std::optional<uint64_t> size) {
  if (size) return std::make_shared<Download>(std::move(client), std::move(object), *size);
  Reply reply = client->send({.object = object, .headers = {{"range", concat("bytes=-", tail_size)}}});
  // No range of an empty object can be satisfied.
  if (reply.status == 416) return open(std::move(client), std::move(object), 0);
  if (!reply.ok) return reply.error("open", object.path());
  const std::optional<int64_t> total = reply.body.empty() ? 0 : object_size(reply);
  if (!total || *total < static_cast<int64_t>(reply.body.size())) {
    return fail(Errc::io, object.path(), ": the store's reply does not give the object's size");
  }
  LAKEKIT_TRY(auto file, open(std::move(client), std::move(object), static_cast<uint64_t>(*total)));
  file->etag_ = reply.header("etag");
  if (reply.body.empty()) return file;
  file->add_block({file->size_ - reply.body.size(), reply.body.size()});
  file->blocks_.begin()->second->bytes = std::move(reply.body);
  return file;
}

LAKEKIT_INLINE Result<Buffer> Download::fetch(ByteRange range) const {
  const std::string bounds = concat(range.offset, '-', range.offset + range.size - 1);
  Reply reply =
      client_->send({.object = object_, .headers = {{"range", concat("bytes=", bounds)}}, .max_reply = range.size});
  if (!reply.ok && reply.status != 416) return reply.error("read", path_);
  if (!reply.ok || object_size(reply) != static_cast<int64_t>(size_)) {
    return fail(Errc::corrupt, path_, ": the object does not have the ", size_, " bytes that it should");
  }
  const LockGuard lock(mutex_);
  if (etag_.empty()) etag_ = reply.header("etag");
  if (etag_ != reply.header("etag")) return fail(Errc::corrupt, path_, ": the object changed while it was being read");
  if (reply.status == 200) return reply.body.slice(static_cast<size_t>(range.offset), static_cast<size_t>(range.size));
  if (reply.body.size() != range.size || !reply.header("content-range").starts_with(concat("bytes ", bounds, '/'))) {
    return fail(Errc::io, path_, ": the store sent other bytes than those asked for");
  }
  return std::move(reply.body);
}

LAKEKIT_INLINE void Download::add_block(ByteRange range) const {
  auto block = std::make_shared<Block>();
  block->range = range;
  blocks_[range.offset + range.size] = std::move(block);
}

LAKEKIT_INLINE void Download::plan(ByteRange range, uint64_t block_size) const {
  for (uint64_t at = range.offset, end = range.offset + range.size; at < end;) {
    const auto next = blocks_.upper_bound(at);
    const uint64_t free_until = next == blocks_.end() ? end : std::min(end, next->second->range.offset);
    if (free_until <= at) {
      at = next->first;
      continue;
    }
    const uint64_t length = std::min(free_until - at, block_size);
    add_block({at, length});
    at += length;
  }
}

LAKEKIT_INLINE void Download::will_read(std::span<const ByteRange> ranges) const {
  std::vector<ByteRange> sorted;
  for (const ByteRange& range : ranges) {
    if (range.size > 0 && check_range(*this, range.offset, range.size)) sorted.push_back(range);
  }
  if (sorted.empty()) return;
  std::sort(sorted.begin(), sorted.end(), [](ByteRange a, ByteRange b) { return a.offset < b.offset; });
  // The ranges may be columns that are read side by side, each needing a block of its own at once.
  const uint64_t block_size = std::clamp(block_memory() / 2 / sorted.size(), min_block_size, max_block_size);
  uint64_t total = 0;
  for (const ByteRange& range : sorted) total += range.size;
  const uint64_t merged_size = total <= block_memory() / 2 ? max_block_size : block_size;

  const LockGuard lock(mutex_);
  ByteRange run = sorted[0];
  for (const ByteRange& range : sorted) {
    const uint64_t joined = std::max(run.size, range.offset + range.size - run.offset);
    if (range.offset <= run.offset + run.size + max_gap && joined <= std::max(merged_size, run.size)) {
      run.size = joined;
    } else {
      plan(std::exchange(run, range), merged_size);
    }
  }
  plan(run, merged_size);
}

LAKEKIT_INLINE void Download::touch(Block& block) const {
  if (block.last_use == 0) held_bytes_ += block.range.size;
  ends_by_use_.erase(block.last_use);
  block.last_use = ++uses_;
  ends_by_use_[block.last_use] = block.range.offset + block.range.size;
  while (ends_by_use_.size() > 1 && held_bytes_ > block_memory()) {
    const auto oldest = blocks_.find(ends_by_use_.begin()->second);
    held_bytes_ -= oldest->second->range.size;
    blocks_.erase(oldest);
    ends_by_use_.erase(ends_by_use_.begin());
  }
}

LAKEKIT_INLINE Result<size_t> Download::read_some(uint64_t offset, std::span<uint8_t> out) const {
  std::shared_ptr<Block> block;
  uint64_t count = std::min<uint64_t>(out.size(), std::clamp(block_memory(), min_block_size, max_block_size));
  {
    const LockGuard lock(mutex_);
    if (const auto next = blocks_.upper_bound(offset); next != blocks_.end()) {
      if (next->second->range.offset <= offset) block = next->second;
      count = std::min(count, (block ? next->first : next->second->range.offset) - offset);
    }
    if (block) touch(*block);
  }
  Buffer bytes;
  if (block) {
    const LockGuard lock(block->fetching);
    if (block->bytes.empty()) {
      LAKEKIT_TRY(block->bytes, fetch(block->range));
    }
    bytes = block->bytes.slice(static_cast<size_t>(offset - block->range.offset), static_cast<size_t>(count));
  } else {
    LAKEKIT_TRY(bytes, fetch({offset, count}));
  }
  std::copy_n(bytes.data(), bytes.size(), out.data());
  return bytes.size();
}

LAKEKIT_INLINE Status Download::read_into(uint64_t offset, std::span<uint8_t> out) const {
  LAKEKIT_CHECK(check_range(*this, offset, out.size()));
  for (size_t done = 0; done < out.size();) {
    LAKEKIT_TRY(const size_t count, read_some(offset + done, out.subspan(done)));
    done += count;
  }
  return {};
}

}  // namespace lakekit::detail::s3
#endif
