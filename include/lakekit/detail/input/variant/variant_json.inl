// Printing a variant as JSON.
#pragma once

#include <bit>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/variant/variant.hpp"

namespace lakekit::detail::variant {

using pq::variant::Cursor;

class Printer {
 public:
  Printer(std::string& out, std::string_view metadata, size_t value_size) : writer_(out), steps_left_(value_size) {
    Cursor cursor{metadata, broken_};
    const uint64_t header = cursor.take_unsigned(1);
    broken_ |= (header & 15) != 1;
    name_width_ = static_cast<size_t>(header >> 6) + 1;
    name_offsets_ = cursor.take((cursor.take_unsigned(name_width_) + 1) * name_width_);
    names_ = cursor.rest;
  }

  bool broken() const { return broken_; }

  void print(std::string_view value, int depth) {
    Cursor cursor{value, broken_};
    const auto header = static_cast<unsigned>(cursor.take_unsigned(1));
    // Offsets that share bytes could otherwise make a small value print for ever.
    broken_ |= depth > json::max_depth || steps_left_-- == 0;
    if (broken_) return;
    const unsigned detail = header >> 2;
    switch (header & 3) {
      case 0:
        return print_primitive(static_cast<Primitive>(detail), cursor);
      case 1:
        writer_.string(cursor.take(detail));
        return;
      case 2:
        writer_.begin_object();
        print_members(cursor, detail & 16, (detail >> 2 & 3) + 1, (detail & 3) + 1, depth);
        writer_.end_object();
        return;
      default:
        writer_.begin_array();
        print_members(cursor, detail & 4, 0, (detail & 3) + 1, depth);
        writer_.end_array();
    }
  }

 private:
  std::string_view name(uint64_t id) {
    Cursor offsets{name_offsets_, broken_}, names{names_, broken_};
    offsets.take(id * name_width_);
    const uint64_t start = offsets.take_unsigned(name_width_);
    names.take(start);
    return names.take(offsets.take_unsigned(name_width_) - start);
  }

  void print_members(Cursor& cursor, bool large, size_t id_width, size_t offset_width, int depth) {
    const uint64_t count = cursor.take_unsigned(large ? 4 : 1);
    Cursor ids{cursor.take(count * id_width), broken_};
    Cursor offsets{cursor.take((count + 1) * offset_width), broken_};
    for (uint64_t i = 0; i < count && !broken_; ++i) {
      if (id_width != 0) writer_.key(name(ids.take_unsigned(id_width)));
      Cursor member = cursor;
      member.take(offsets.take_unsigned(offset_width));
      print(member.rest, depth + 1);
    }
  }

  void print_primitive(Primitive kind, Cursor& cursor) {
    const auto past = [&](Primitive first) { return static_cast<size_t>(kind) - static_cast<size_t>(first); };
    if (kind == Primitive::null) {
      writer_.null();
    } else if (kind <= Primitive::no) {
      writer_.boolean(kind == Primitive::yes);
    } else if (kind <= Primitive::int64) {
      writer_.integer(cursor.take_signed(size_t{1} << past(Primitive::int8)));
    } else if (kind == Primitive::float64) {
      writer_.real(std::bit_cast<double>(cursor.take_unsigned(8)));
    } else if (kind <= Primitive::decimal16) {
      print_decimal(cursor, size_t{4} << past(Primitive::decimal4));
    } else if (kind == Primitive::float32) {
      const auto real = std::bit_cast<float>(static_cast<uint32_t>(cursor.take_unsigned(4)));
      std::isfinite(real) ? writer_.raw(to_text(real)) : writer_.real(real);
    } else if (kind == Primitive::string) {
      writer_.string(cursor.take(cursor.take_unsigned(4)));
    } else {
      writer_.string(text_of(kind, cursor));
    }
  }

  void print_decimal(Cursor& cursor, size_t width) {
    const auto scale = static_cast<int>(cursor.take_unsigned(1));
    Int128 unscaled = cursor.take_signed(width == 4 ? 4 : 8);
    if (width == 16) unscaled.high = cursor.take_signed(8);
    broken_ |= scale > 38;
    if (!broken_) writer_.raw(to_text(Value::from_integer(Type::decimal(38, scale), unscaled)));
  }

  std::string text_of(Primitive kind, Cursor& cursor) {
    if (kind == Primitive::binary) {
      std::string text;
      append_base64(text, as_bytes(cursor.take(cursor.take_unsigned(4))));
      return text;
    }
    if (kind == Primitive::date) return to_text(Value::from_integer(TypeId::date, cursor.take_signed(4)));
    broken_ |= kind > Primitive::uuid;
    if (kind >= Primitive::uuid) {
      const std::string bytes(cursor.take(16));
      return broken_ ? "" : to_text(Value::from_bytes(TypeId::uuid, bytes));
    }
    const bool zoned = kind == Primitive::timestamp || kind == Primitive::timestamp_nanos;
    const TypeId id = kind == Primitive::time ? TypeId::time : zoned ? TypeId::timestamp : TypeId::timestamp_ntz;
    const TimeUnit unit = kind >= Primitive::timestamp_nanos ? TimeUnit::nanos : TimeUnit::micros;
    return to_text(Value::from_integer(Type::temporal(id, unit), cursor.take_signed(8)));
  }

  json::Writer writer_;
  size_t steps_left_;
  bool broken_ = false;
  size_t name_width_;
  std::string_view name_offsets_;
  std::string_view names_;
};

LAKEKIT_INLINE Status append_json(std::string& out, std::string_view metadata, std::string_view value) {
  Printer printer(out, metadata, value.size());
  printer.print(value, 0);
  if (printer.broken()) return fail(Errc::corrupt, "a variant value is damaged, or of an unknown version or type");
  return {};
}

}  // namespace lakekit::detail::variant
