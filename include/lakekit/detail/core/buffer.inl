// Shared, budgeted bytes.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/core/units.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit {

// Sits in front of the bytes, in the same allocation.
struct Buffer::Block {
  std::atomic<size_t> references{1};
  uint8_t* end = nullptr;  // null for wrapped memory
  detail::Reservation charge = {};
  std::shared_ptr<const void> owner = nullptr;
};

LAKEKIT_INLINE Buffer::Buffer(const Buffer& other) : block_(other.block_), data_(other.data_), size_(other.size_) {
  if (block_) block_->references.fetch_add(1, std::memory_order_relaxed);
}

LAKEKIT_DETAIL_NOINLINE LAKEKIT_INLINE void Buffer::drop() {
  if (block_->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  block_->~Block();
  ::operator delete(block_);
}

LAKEKIT_INLINE Result<Buffer> Buffer::allocate(uint64_t size) {
  constexpr size_t alignment = 64;
  constexpr size_t overhead = sizeof(Block) + alignment + padding;
  detail::Reservation charge;
  LAKEKIT_CHECK(charge.grow(size > UINT64_MAX - overhead ? size : size + overhead));
  void* memory = ::operator new(static_cast<size_t>(size) + overhead, std::nothrow);
  if (!memory) return detail::fail(Errc::out_of_memory, "the system refused ", format_size(size), " of memory");

  Buffer buffer;
  uint8_t* unaligned = static_cast<uint8_t*>(memory) + sizeof(Block);
  buffer.data_ = unaligned + (alignment - reinterpret_cast<uintptr_t>(unaligned) % alignment) % alignment;
  buffer.size_ = static_cast<size_t>(size);
  buffer.block_ = new (memory) Block{.end = buffer.data_ + buffer.size_, .charge = std::move(charge)};
  return buffer;
}

LAKEKIT_INLINE Result<Buffer> Buffer::copy_of(Bytes bytes) {
  LAKEKIT_TRY(Buffer buffer, allocate(bytes.size()));
  std::copy(bytes.begin(), bytes.end(), buffer.data_);
  return buffer;
}

LAKEKIT_INLINE Buffer Buffer::wrap(Bytes bytes, std::shared_ptr<const void> owner) {
  Buffer buffer;
  buffer.block_ = new (::operator new(sizeof(Block))) Block{.owner = std::move(owner)};
  buffer.data_ = const_cast<uint8_t*>(bytes.data());
  buffer.size_ = bytes.size();
  return buffer;
}

LAKEKIT_INLINE bool Buffer::padded() const {
  return block_ && block_->end;
}

LAKEKIT_INLINE Buffer Buffer::slice(size_t offset, size_t size) const {
  assert(offset <= size_ && size <= size_ - offset);
  Buffer part = *this;
  part.data_ += offset;
  part.size_ = size;
  return part;
}

LAKEKIT_INLINE size_t Buffer::writable_capacity() const {
  const bool ours_alone = padded() && block_->references.load(std::memory_order_acquire) == 1;
  const bool aligned = reinterpret_cast<uintptr_t>(data_) % 64 == 0;
  return ours_alone && aligned ? static_cast<size_t>(block_->end - data_) : 0;
}

LAKEKIT_INLINE Status Buffer::reset(uint64_t size) {
  const size_t capacity = writable_capacity();
  if (capacity == 0 || size > capacity) {
    *this = Buffer();
    // A buffer that is being refilled gets some slack, so that slowly rising sizes do not reallocate each time.
    LAKEKIT_TRY(*this, allocate(capacity == 0 ? size : std::max<uint64_t>(size, capacity + capacity / 8)));
  }
  size_ = static_cast<size_t>(size);
  return {};
}

LAKEKIT_INLINE Status Buffer::reserve(uint64_t capacity) {
  if (const size_t held = writable_capacity(); held != 0 && capacity <= held) return {};
  LAKEKIT_TRY(Buffer larger, allocate(std::max<uint64_t>(capacity, size_)));
  std::copy_n(data_, size_, larger.data_);
  larger.size_ = size_;
  swap(larger);
  return {};
}

LAKEKIT_INLINE Status Buffer::resize(uint64_t size) {
  const size_t capacity = writable_capacity();
  if (capacity == 0 || size > capacity) {
    if (size < size_) size_ = static_cast<size_t>(size);
    LAKEKIT_CHECK(reserve(std::max<uint64_t>(size, uint64_t{capacity} + capacity / 2)));
  }
  size_ = static_cast<size_t>(size);
  return {};
}

LAKEKIT_INLINE Status Buffer::append(Bytes bytes) {
  const size_t start = size_;
  LAKEKIT_CHECK(resize(uint64_t{start} + bytes.size()));
  std::copy(bytes.begin(), bytes.end(), data_ + start);
  return {};
}

}  // namespace lakekit
