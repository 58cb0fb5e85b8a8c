// Writing Thrift's compact protocol.
#pragma once

#include <cassert>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/codec/thrift/thrift.hpp"

namespace lakekit::detail::thrift {

LAKEKIT_INLINE void Writer::field(int id, Wire type) {
  const int step = id - last_ids_[depth_];
  const bool short_form = step > 0 && step <= 15;
  out_.push_back(static_cast<char>((short_form ? step << 4 : 0) | static_cast<int>(type)));
  if (!short_form) integer_element(id);
  last_ids_[depth_] = id;
}

LAKEKIT_INLINE void Writer::integer(int id, Wire type, int64_t value) {
  field(id, type);
  integer_element(value);
}

LAKEKIT_INLINE void Writer::i8(int id, int8_t value) {
  field(id, Wire::i8);
  out_.push_back(static_cast<char>(value));
}

LAKEKIT_INLINE void Writer::binary(int id, std::string_view bytes) {
  field(id, Wire::binary);
  binary_element(bytes);
}

LAKEKIT_INLINE void Writer::begin(int id) {
  field(id, Wire::structure);
  begin_element();
}

LAKEKIT_INLINE void Writer::empty(int id) {
  begin(id);
  end();
}

LAKEKIT_INLINE void Writer::list(int id, Wire type, size_t size) {
  field(id, Wire::list);
  out_.push_back(static_cast<char>((size < 15 ? size : 15) << 4 | static_cast<size_t>(type)));
  if (size >= 15) append_varint(out_, size);
}

LAKEKIT_INLINE void Writer::boolean_element(bool value) {
  out_.push_back(static_cast<char>(value ? Wire::yes : Wire::no));
}

LAKEKIT_INLINE void Writer::integer_element(int64_t value) {
  append_varint(out_, zigzag_encode(value));
}

LAKEKIT_INLINE void Writer::binary_element(std::string_view bytes) {
  append_varint(out_, bytes.size());
  out_.append(bytes);
}

LAKEKIT_INLINE void Writer::begin_element() {
  assert(depth_ + 1 < last_ids_.size());
  last_ids_[++depth_] = 0;
}

LAKEKIT_INLINE void Writer::end() {
  out_.push_back(static_cast<char>(Wire::stop));
  if (depth_ > 0) --depth_;
}

}  // namespace lakekit::detail::thrift
