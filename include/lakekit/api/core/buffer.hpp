// Shared, budgeted bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "lakekit/api/core/result.hpp"

namespace lakekit {

/// Bytes that someone else owns.
using Bytes = std::span<const uint8_t>;

/// A run of bytes with shared ownership: a copy is cheap and sees the same memory.
///
/// Memory that a buffer allocates is 64-byte aligned, not zeroed, charged to the memory budget, and followed by
/// `padding` bytes that may be read and overwritten. `reset`, `resize`, `reserve` and `append` reuse it only while no
/// other buffer shares it, so a producer can refill one buffer for ever, and whoever kept a copy keeps the old bytes.
/// Copies may be read and dropped on different threads; change one `Buffer` object from one thread at a time.
class Buffer {
 public:
  /// Slack after allocated memory, for kernels that work a vector at a time. Wrapped memory has none.
  static constexpr size_t padding = 64;

  Buffer() = default;
  Buffer(const Buffer& other);
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() {
    if (block_) drop();
  }

  /// `size` bytes of unspecified content.
  static Result<Buffer> allocate(uint64_t size);
  /// A copy of `bytes`.
  static Result<Buffer> copy_of(Bytes bytes);
  /// Read-only memory that `owner` keeps alive. Nothing is copied.
  static Buffer wrap(Bytes bytes, std::shared_ptr<const void> owner);

  /// The first byte. Write only to a buffer that you have just sized.
  uint8_t* data() { return data_; }
  const uint8_t* data() const { return data_; }
  /// The first byte, as an array of `T`.
  template <class T>
  T* as() {
    return reinterpret_cast<T*>(data_);
  }
  template <class T>
  const T* as() const {
    return reinterpret_cast<const T*>(data_);
  }
  /// The length in bytes.
  size_t size() const { return size_; }
  /// True if the length is zero.
  bool empty() const { return size_ == 0; }
  /// The content as bytes.
  Bytes bytes() const { return {data_, size_}; }
  /// The content as text.
  std::string_view text() const { return {as<char>(), size_}; }
  /// True if `padding` bytes past the end may be read.
  bool padded() const;

  /// Part of this buffer, sharing its memory.
  Buffer slice(size_t offset, size_t size) const;

  /// Makes it `size` writable bytes of unspecified content.
  Status reset(uint64_t size);
  /// Makes it `size` writable bytes, keeping the content. Grows geometrically.
  Status resize(uint64_t size);
  /// Makes room for `capacity` writable bytes, keeping content and length.
  Status reserve(uint64_t capacity);
  /// Adds bytes, which must not lie in this buffer, at the end.
  Status append(Bytes bytes);
  /// Shortens it, keeping the memory.
  void truncate(size_t size) { size_ = size < size_ ? size : size_; }

 private:
  struct Block;
  void swap(Buffer& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }
  void drop();
  size_t writable_capacity() const;

  Block* block_ = nullptr;
  uint8_t* data_ = nullptr;
  size_t size_ = 0;
};

namespace detail {

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace detail
}  // namespace lakekit
