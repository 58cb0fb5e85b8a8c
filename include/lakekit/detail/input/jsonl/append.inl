// Reading JSON values into columns.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/jsonl/shape.hpp"
#include "lakekit/detail/input/variant/variant.hpp"

namespace lakekit::detail::jsonl {

/// The short cuts read no further than this from the start of a value. A timestamp is the longest.
inline constexpr size_t usual_reach = 56;
static_assert(usual_reach >= input::plain_reach && usual_reach <= Buffer::padding);

inline bool inside(std::string_view name, Misfit& misfit) {
  misfit.column = misfit.column.empty() ? std::string(name) : concat(name, '.', misfit.column);
  return false;
}

LAKEKIT_INLINE bool Shape::refuse(std::string_view text, Misfit& misfit) const {
  misfit.cause = explain_misfit(text, reading_, name_, misfit.settled);
  return false;
}

LAKEKIT_INLINE Shape::Usual Shape::usual_of(const input::Reading& reading) {
  const Type& type = reading.type;
  if (reading.undecided) return Usual::none;
  if (type.id() == TypeId::string) return Usual::string;
  if (type.id() == TypeId::int64) return Usual::int64;
  if (reading.key) return Usual::none;  // its spelling matters
  if (type.id() == TypeId::int32) return Usual::int32;
  if (type.id() == TypeId::float64) return Usual::float64;
  if (type.id() == TypeId::float32) return Usual::float32;
  if (type.id() == TypeId::date) return Usual::date;
  if (type.is_timestamp() && type.unit() == TimeUnit::micros) return Usual::timestamp;
  return type.id() == TypeId::decimal && type.layout() == Layout::int64 && !reading.inferred ? Usual::decimal
                                                                                             : Usual::none;
}

LAKEKIT_INLINE bool Shape::append_usual_string(json::Reader& reader, std::string_view text, ColumnBuilder& builder) {
  const char* const start = text.data() + 1;
  const char* const end = json::find_special(start, text.data() + text.size());
  if (end == text.data() + text.size() || *end != '"') return false;
  const auto size = static_cast<size_t>(end - start);
  if (usual_ == Usual::string) {
    builder.append_bytes({start, size});
  } else if (int64_t micros = 0; usual_ == Usual::timestamp && size <= 40 && timestamps_(start, end, micros)) {
    builder.append_number(micros);
  } else if (int32_t days = 0; usual_ == Usual::date && dates_(start, end, days)) {
    builder.append_number(days);
  } else {
    return false;
  }
  reader.resume_at(end + 1);
  return true;
}

/// Reads a scalar in its usual spelling. For anything else it reads nothing, and returns false.
LAKEKIT_INLINE bool Shape::append_usual(json::Reader& reader, ColumnBuilder& builder) {
  const std::string_view text = reader.unread(usual_reach);
  if (text.empty()) return false;
  if (usual_ >= Usual::string) return text[0] == '"' && append_usual_string(reader, text, builder);
  const char* at = text.data();
  const char* const end = at + text.size();
  input::Plain plain;
  if (!input::take_plain(at, end, '.', plain) || at >= end || (*at | 0x20) == 'e') return false;
  const auto take = [&]<class Fast>(Fast fast) {
    typename Fast::Element value = 0;
    if (!fast(plain, value)) return false;
    builder.append_number(value);
    reader.resume_at(at);
    return true;
  };
  if (usual_ == Usual::int64) return take(input::FastInteger<int64_t>());
  if (usual_ == Usual::float64) return take(input::FastReal<double>{reading_.stated});
  if (usual_ == Usual::int32) return take(input::FastInteger<int32_t>());
  if (usual_ == Usual::float32) return take(input::FastReal<float>{true});
  return take(input::FastDecimal{type().scale(), power_of_ten(type().precision()).low});
}

LAKEKIT_INLINE bool Shape::append(json::Reader& reader, ColumnBuilder& builder, Misfit& misfit) {
  return (usual_ != Usual::none && append_usual(reader, builder)) || append_any(reader, builder, misfit);
}

LAKEKIT_INLINE bool Shape::append_object(json::Reader& reader, ColumnBuilder& builder, Misfit& misfit) {
  ++objects_read_;
  reader.enter_object();
  size_t found = 0;
  for (size_t index = 0;; ++index, ++found) {
    // Keys nearly always come in the same order as before.
    if (index >= children_.size() || !children_[index].plain_name_ || !reader.take_key(children_[index].name_)) {
      std::string_view key;
      if (!reader.next_key(key)) break;
      const Shape* child = find(key);
      if (!child) {
        misfit.cause =
            key.empty() ? "a key is empty" : "the first rows did not have this key; give its column a type with --type";
        return inside(key, misfit);
      }
      index = static_cast<size_t>(child - children_.data());
    }
    Shape& child = children_[index];
    if (std::exchange(child.stamp_, objects_read_) == objects_read_) {
      misfit = {.cause = "the object has this key twice, perhaps in another letter case", .settled = true};
      return inside(child.name_, misfit);
    }
    if (!child.append(reader, builder.child(index), misfit)) return inside(child.name_, misfit);
  }
  for (size_t index = 0; found != children_.size() && index < children_.size(); ++index) {
    const Shape& child = children_[index];
    if (!had(child) && !child.append_absent(builder.child(index), misfit)) return inside(child.name_, misfit);
  }
  builder.close_nested();
  return true;
}

LAKEKIT_INLINE bool Shape::append_absent(ColumnBuilder& builder, Misfit& misfit) const {
  if (!default_) {
    builder.append_nulls();
    return true;
  }
  const Result<Value> value = *default_ ? cast(**default_, type()) : default_->error();
  if (value) {
    builder.append_value(*value);
  } else {
    misfit = {.cause = value.error().message(), .settled = true};
  }
  return static_cast<bool>(value);
}

LAKEKIT_INLINE bool Shape::append_map(json::Reader& reader, ColumnBuilder& builder, Misfit& misfit) {
  Shape& entry = children_[0];
  ColumnBuilder& entries = builder.child(0);
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    const Shape& keys = entry.children_[0];
    const bool null_key = keys.type().layout() != Layout::bytes && input::is_null_word(input::trim_spaces(key));
    if (null_key || append_text(entries.child(0), key, keys.reading_) == input::Outcome::misfit) {
      return keys.refuse(key, misfit);
    }
    if (!entry.children_[1].append(reader, entries.child(1), misfit)) return false;
    entries.close_nested();
  }
  builder.close_nested();
  return true;
}

/// JSON's numbers have a point, whatever the mark of those in strings.
LAKEKIT_INLINE input::Outcome Shape::append_number(std::string_view text, ColumnBuilder& builder) const {
  if (int64_t integer; type().id() == TypeId::int64 && parse_integer(text, integer)) {
    builder.append_number(integer);
    return input::Outcome::value;
  }
  const bool surely_exact = type().id() == TypeId::float64 && text.size() < 16 && !reading_.key;
  if (double real; surely_exact && parse_real(text, real) && (real > 1e-300 || real < -1e-300 || text.size() < 5)) {
    builder.append_number(real);
    return input::Outcome::value;
  }
  if (type().layout() == Layout::bytes) return input::Outcome::misfit;
  if (reading_.mark == '.') return append_text(builder, text, reading_);
  input::Reading with_point = reading_;
  with_point.mark = '.';
  return append_text(builder, text, with_point);
}

LAKEKIT_INLINE bool Shape::append_scalar(json::Reader& reader, json::Kind kind, ColumnBuilder& builder,
                                         Misfit& misfit) {
  const bool is_string = kind == json::Kind::string;
  const std::string_view text = is_string                    ? reader.string()
                                : kind == json::Kind::number ? reader.number()
                                                             : reader.skip();
  if (reader.failed()) return true;
  if (form_ == Form::object && children_.empty() && kind == json::Kind::object && trim(text.substr(1)) == "}") {
    builder.append_bytes("{}");
    return true;
  }
  // In a string, digits are text unless the column is known to hold numbers.
  const bool never_in_string = reading_.inferred && (type().is_numeric() || type().id() == TypeId::boolean);
  if (type().is_nested() || (is_string && never_in_string && !input::is_null_word(input::trim_spaces(text)))) {
    return refuse(text, misfit);
  }
  const input::Outcome outcome =
      is_string || type().id() == TypeId::string ? append_text(builder, text, reading_) : append_number(text, builder);
  if (outcome == input::Outcome::altered && !std::exchange(remarked_, true)) {
    misfit.remark +=
        concat(misfit.remark.empty() ? "" : "; ", "column ", quote(name_), ": ", explain_altered(text, reading_));
  }
  return outcome != input::Outcome::misfit || refuse(text, misfit);
}

LAKEKIT_INLINE bool Shape::append_any(json::Reader& reader, ColumnBuilder& builder, Misfit& misfit) {
  const json::Kind kind = reader.peek();
  if (kind == json::Kind::null && reader.take_null()) {
    builder.append_nulls();
    return true;
  }
  if (type().id() == TypeId::variant) {
    const variant::Encoded encoded = variant::encode(json::read_node(reader));
    builder.child(0).append_bytes(encoded.metadata);
    builder.child(1).append_bytes(encoded.value);
    builder.close_nested();
    return true;
  }
  if (kind == json::Kind::object && type().id() == TypeId::structure) return append_object(reader, builder, misfit);
  if (kind == json::Kind::object && form_ == Form::map) return append_map(reader, builder, misfit);
  if (kind != json::Kind::array || type().layout() != Layout::list) return append_scalar(reader, kind, builder, misfit);
  for (reader.enter_array(); reader.next_element();) {
    if (!children_[0].append(reader, builder.child(0), misfit)) return false;
  }
  builder.close_nested();
  return true;
}

}  // namespace lakekit::detail::jsonl
