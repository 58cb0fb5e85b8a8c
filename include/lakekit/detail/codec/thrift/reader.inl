// Reading Thrift's compact protocol.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/codec/thrift/thrift.hpp"

namespace lakekit::detail::thrift {

LAKEKIT_INLINE void Reader::reject(const char* why) {
  if (failed()) return;
  fault_position_ = position();
  fault_ = why;
  at_ = end_;
}

LAKEKIT_INLINE Status Reader::status() const {
  if (!failed()) return {};
  return fail(Errc::corrupt, fault_, " at byte ", fault_position_, " of the Thrift data");
}

LAKEKIT_INLINE bool Reader::has(uint64_t bytes) {
  if (bytes <= static_cast<uint64_t>(end_ - at_)) return true;
  if (!failed()) truncated_ = true;
  reject("unexpected end");
  return false;
}

LAKEKIT_INLINE uint8_t Reader::byte() {
  return at_ != end_ || has(1) ? *at_++ : uint8_t{0};
}

LAKEKIT_INLINE uint64_t Reader::varint() {
  if (at_ != end_ && *at_ < 0x80) return *at_++;
  const uint8_t* const start = at_;
  uint64_t value = 0;
  if (read_varint(at_, end_, value)) return value;
  at_ = start;
  if (has(max_varint_size)) reject("overlong integer");
  return 0;
}

LAKEKIT_INLINE bool Reader::next(FieldHeader& field) {
  const uint8_t header = byte();
  field.type = static_cast<Wire>(header & 15);
  if (field.type == Wire::stop) return false;
  field.id = header >= 16 ? field.id + (header >> 4) : i32(Wire::i16);
  if (field.id < INT16_MIN || field.id > INT16_MAX) reject("field id out of range");
  return !failed();
}

LAKEKIT_INLINE FieldHeader Reader::enter(Wire type) {
  if (type != Wire::structure) reject("expected a struct");
  return {};
}

LAKEKIT_INLINE int64_t Reader::i64(Wire type) {
  if (type == Wire::i8) return static_cast<int8_t>(byte());
  if (type < Wire::i16 || type > Wire::i64) reject("expected an integer");
  return zigzag_decode(varint());
}

LAKEKIT_INLINE int32_t Reader::i32(Wire type) {
  const int64_t value = i64(type);
  if (value >= INT32_MIN && value <= INT32_MAX) return static_cast<int32_t>(value);
  reject("integer out of range");
  return 0;
}

LAKEKIT_INLINE bool Reader::boolean(Wire type) {
  if (type != Wire::yes && type != Wire::no) reject("expected a boolean");
  return type == Wire::yes;
}

// Writers disagree on whether false is 0 or 2.
LAKEKIT_INLINE bool Reader::boolean_element() {
  return byte() == static_cast<uint8_t>(Wire::yes);
}

LAKEKIT_INLINE std::string_view Reader::binary(Wire type) {
  if (type != Wire::binary) reject("expected a string");
  const uint64_t size = varint();
  if (!has(size)) return {};
  const std::string_view text = as_text({at_, static_cast<size_t>(size)});
  at_ += size;
  return text;
}

LAKEKIT_INLINE ListHeader Reader::list(Wire type) {
  if (type != Wire::list && type != Wire::set) reject("expected a list");
  const uint8_t header = byte();
  const uint64_t size = header >> 4 == 15 ? varint() : uint64_t{header} >> 4;
  if (!has(size)) return {};
  return {static_cast<Wire>(header & 15), static_cast<size_t>(size)};
}

// These find the end of a value that has only what footers commonly have, and is not within `usual_margin` bytes of
// `end`. For any other they give null, and the careful code has its say.
inline constexpr ptrdiff_t usual_margin = 16;

inline const uint8_t* past_usual_integer(const uint8_t* at) {
  for (size_t i = 0; i < 9; ++i) {
    if (at[i] < 0x80) return at + i + 1;
  }
  return nullptr;
}

inline const uint8_t* past_usual_binary(const uint8_t* at, const uint8_t* end) {
  uint64_t size = 0;
  return read_varint(at, end, size) && size <= static_cast<uint64_t>(end - at) ? at + size : nullptr;
}

inline const uint8_t* past_usual_struct(const uint8_t* at, const uint8_t* end, int depth);

inline const uint8_t* past_usual_list(const uint8_t* at, const uint8_t* end, int depth) {
  const auto type = static_cast<Wire>(*at & 15);
  unsigned size = *at++ >> 4;
  if (size == 15) return nullptr;
  for (; size != 0 && at; --size) {
    if (end - at < usual_margin) return nullptr;
    at = type == Wire::i32 || type == Wire::i64 ? past_usual_integer(at)
         : type == Wire::structure              ? past_usual_struct(at, end, depth + 1)
         : type == Wire::binary                 ? past_usual_binary(at, end)
                                                : nullptr;
  }
  return at;
}

inline const uint8_t* past_usual_struct(const uint8_t* at, const uint8_t* end, int depth) {
  constexpr int most_depth = 8;
  while (at && end - at >= usual_margin && depth < most_depth) {
    const uint8_t header = *at++;
    if (header < 16) return header == 0 ? at : nullptr;
    const auto type = static_cast<Wire>(header & 15);
    if (type >= Wire::i16 && type <= Wire::i64) {
      at = past_usual_integer(at);
    } else if (type == Wire::binary) {
      at = past_usual_binary(at, end);
    } else if (type == Wire::structure) {
      at = past_usual_struct(at, end, depth + 1);
    } else if (type == Wire::list) {
      at = past_usual_list(at, end, depth + 1);
    } else if (type != Wire::yes && type != Wire::no) {
      return nullptr;
    }
  }
  return nullptr;
}

LAKEKIT_INLINE void Reader::skip(Wire type) {
  const uint8_t* const past = type == Wire::structure ? past_usual_struct(at_, end_, 0) : nullptr;
  if (!past) return skip(type, 0);
  at_ = past;
}

LAKEKIT_INLINE void Reader::skip_element(Wire type, int depth) {
  skip(type == Wire::yes || type == Wire::no ? Wire::i8 : type, depth);
}

LAKEKIT_INLINE void Reader::skip(Wire type, int depth) {
  if (depth > max_depth) return reject("values nested too deeply");
  switch (type) {
    case Wire::yes:
    case Wire::no:
      return;
    case Wire::i8:
    case Wire::i16:
    case Wire::i32:
    case Wire::i64:
      i64(type);
      return;
    case Wire::real:
    case Wire::uuid:
      if (const size_t width = type == Wire::real ? 8 : 16; has(width)) at_ += width;
      return;
    case Wire::binary:
      binary(type);
      return;
    case Wire::list:
    case Wire::set: {
      const ListHeader items = list(type);
      for (size_t i = 0; i < items.size && !failed(); ++i) skip_element(items.type, depth + 1);
      return;
    }
    case Wire::map: {
      const uint64_t size = varint();
      const uint8_t types = size != 0 ? byte() : 0;
      for (uint64_t i = 0; i < size && !failed(); ++i) {
        skip_element(static_cast<Wire>(types >> 4), depth + 1);
        skip_element(static_cast<Wire>(types & 15), depth + 1);
      }
      return;
    }
    case Wire::structure:
      for (FieldHeader field; next(field);) skip(field.type, depth + 1);
      return;
    default:
      reject("unknown type");
  }
}

}  // namespace lakekit::detail::thrift
