// A sequence of texts, as the distinct ones and a sequence of their numbers.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/snapshot/codes/integers.hpp"

namespace lakekit::detail::index {

class DictionaryWriter {
 public:
  /// Returns the number of its entry; entries are numbered as they first appear.
  size_t add(std::string_view text);
  size_t entries() const { return numbers_.size(); }
  Status append_to(std::string& out, Compressor& compressor) const;

 private:
  std::map<std::string, int64_t, std::less<>> numbers_;
  std::string joined_;
  std::vector<int64_t> lengths_;
  std::vector<int64_t> sequence_;
  std::string_view latest_;
};

class DictionaryReader {
 public:
  /// Takes the dictionary from `in`.
  Status open(Input& in, Decompressor& decompressor);

  /// Never empty.
  std::span<const std::string_view> entries() const { return {entries_.as<std::string_view>(), count_}; }
  /// The number of the next text's entry.
  size_t next() {
    if (count_ == 1) return 0;
    const auto number = static_cast<uint64_t>(sequence_.next());
    if (number < count_) return static_cast<size_t>(number);
    in_.mark_damaged();
    return 0;
  }

  /// Skips `count` texts, and calls `skipped(entry, times)` to say which.
  template <class Skipped>
  void skip(size_t count, Skipped&& skipped) {
    const size_t step = count_ == 1 ? count : 1;
    for (; count != 0; count -= step) skipped(next(), step);
  }

 private:
  Input in_;
  Buffer joined_;
  Buffer entries_;
  size_t count_ = 0;
  IntegerReader sequence_;
};

}  // namespace lakekit::detail::index
