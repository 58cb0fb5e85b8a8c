// Dictionaries of texts.
#pragma once

#include <new>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/snapshot/codes/dictionary.hpp"

namespace lakekit::detail::index {

LAKEKIT_INLINE size_t DictionaryWriter::add(std::string_view text) {
  if (!sequence_.empty() && text == latest_) {
    sequence_.push_back(sequence_.back());
  } else {
    auto entry = numbers_.find(text);
    if (entry == numbers_.end()) {
      entry = numbers_.emplace(text, static_cast<int64_t>(numbers_.size())).first;
      joined_ += text;
      lengths_.push_back(static_cast<int64_t>(text.size()));
    }
    latest_ = entry->first;
    sequence_.push_back(entry->second);
  }
  return static_cast<size_t>(sequence_.back());
}

LAKEKIT_INLINE Status DictionaryWriter::append_to(std::string& out, Compressor& compressor) const {
  append_varint(out, entries());
  LAKEKIT_CHECK(append_compressed(out, joined_, compressor));
  if (entries() == 1) return {};
  LAKEKIT_CHECK(append_integers(out, lengths_));
  return append_integers(out, sequence_);
}

LAKEKIT_INLINE Status DictionaryReader::open(Input& in, Decompressor& decompressor) {
  in_ = in;
  count_ = in.number_up_to(longest_text);
  LAKEKIT_TRY(joined_, in.compressed(decompressor));
  if (count_ == 0 || count_ > joined_.size() + 1) return damage();  // the entries are distinct
  LAKEKIT_CHECK(entries_.reset(uint64_t{count_} * sizeof(std::string_view)));
  IntegerReader lengths;
  if (count_ > 1) {
    lengths = IntegerReader(in);
    sequence_ = IntegerReader(in);
  }
  std::string_view rest = joined_.text();
  for (size_t i = 0; i < count_; ++i) {
    const uint64_t length = count_ > 1 ? static_cast<uint64_t>(lengths.next()) : rest.size();
    if (length > rest.size()) return damage();
    new (entries_.as<std::string_view>() + i) std::string_view(rest.data(), static_cast<size_t>(length));
    rest.remove_prefix(static_cast<size_t>(length));
  }
  return in.status();
}

}  // namespace lakekit::detail::index
