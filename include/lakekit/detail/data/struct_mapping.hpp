// How each C++ type becomes a column type, is appended to a column, and is read back.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "lakekit/api/data/builder.hpp"

namespace lakekit::detail::mapping {

template <class T>
struct ArrayShape {};
template <class T, size_t count>
struct ArrayShape<T[count]> {
  using Element = std::remove_cv_t<T>;
  static constexpr size_t size = count;
};
template <class T, size_t count>
struct ArrayShape<std::array<T, count>> : ArrayShape<T[count]> {};

template <class T>
using ElementOf = typename ArrayShape<T>::Element;
template <class Rows>
using RowOf = typename decltype(std::span(std::declval<const Rows&>()))::value_type;

template <class Member, class Owner>
std::type_identity<std::remove_cv_t<Member>> member_behind(Member Owner::*);
template <class Pointer>
using MemberOf = typename decltype(member_behind(std::declval<Pointer>()))::type;

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept TimePoint = std::is_same_v<T, std::chrono::time_point<typename T::clock, typename T::duration>>;
template <class T>
concept TimeSpan = std::is_same_v<T, std::chrono::duration<typename T::rep, typename T::period>>;
template <class T>
concept LocalTime = TimePoint<T> && std::is_same_v<typename T::clock, std::chrono::local_t>;
template <class T>
concept Instant = LocalTime<T> ||(TimePoint<T>&& std::is_same_v<typename T::clock, std::chrono::system_clock>);
template <class T>
concept Day = Instant<T> && std::is_same_v<typename T::duration, std::chrono::days>;
template <class T>
concept Text = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;
template <class T>
concept Binary = std::is_same_v<T, std::vector<std::byte>>;
template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>> && !Binary<T>;
template <class T>
concept Map = requires {
  typename T::mapped_type;
};
template <class T>
concept Array = ArrayShape<T>::size >
0;
template <class T>
concept TextArray = std::is_same_v < ElementOf<T>,
char > ;
template <class T>
concept ByteArray = std::is_same_v<ElementOf<T>, std::byte> || std::is_same_v<ElementOf<T>, uint8_t>;

struct IgnoreMember {
  template <class Pointer>
  void operator()(std::string_view, Pointer) const {}
};
template <class T>
concept Record = requires(const T* record) {
  lakekit_fields(record, IgnoreMember{});
};

template <class T>
constexpr bool is_storable(bool may_be_null = true) {
  if constexpr (Optional<T>) {
    return may_be_null && is_storable<typename T::value_type>(false);
  } else if constexpr (List<T>) {
    return is_storable<typename T::value_type>();
  } else if constexpr (Array<T>) {
    return is_storable<ElementOf<T>>();
  } else if constexpr (Map<T>) {
    return is_storable<typename T::key_type>() && is_storable<typename T::mapped_type>();
  } else if constexpr (TimeSpan<T>) {
    return is_storable<typename T::rep>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    return sizeof(T) <= 8 && !std::is_same_v<T, long double>;
  } else {
    return std::is_enum_v<T> || TimePoint<T> || Text<T> || Binary<T> || Record<T>;
  }
}

/// Of a pointer to a member.
template <class Pointer>
concept Storable = is_storable<MemberOf<Pointer>>();

// A mistake in LAKEKIT_FIELDS is reported by these and not by the macro, where g++ would list every one of its
// expansions. The template argument in the compiler's message names the member.

template <size_t size>
struct Name {
  constexpr Name(const char (&given)[size]) { std::copy_n(given, size, text); }
  char text[size] = {};
};

template <Name member>
void no_such_member() {
  static_assert(sizeof member == 0, "LAKEKIT_FIELDS names a member that is misspelt, private or a bit-field");
}

template <auto member>
void unsupported_member() {
  static_assert(Storable<decltype(member)>,
                "lakekit cannot store this member's type; a nested struct needs its own LAKEKIT_FIELDS");
}

template <class Struct>
void no_fields() {
  static_assert(sizeof(Struct) == 0, "name the struct's members with LAKEKIT_FIELDS, in the struct's own namespace");
}

/// Calls `visit(name, pointer)`. A member of a packed struct may be misaligned: bind no reference to it.
template <class Struct, class Visit>
void for_each_member(Visit&& visit) {
  if constexpr (Record<Struct>) {
    lakekit_fields(static_cast<const Struct*>(nullptr), visit);
  } else {
    no_fields<Struct>();
  }
}

/// The column metadata that says how many seconds a duration's count stands for, as `"1/1000"`.
inline constexpr std::string_view tick_key = "lakekit.tickSeconds";

template <class T>
Field field_for(std::string_view name);

template <class Struct>
std::vector<Field> fields_of() {
  std::vector<Field> fields;
  for_each_member<Struct>(
      [&](std::string_view name, auto member) { fields.push_back(field_for<MemberOf<decltype(member)>>(name)); });
  return fields;
}

template <class T>
Type type_for() {
  if constexpr (std::is_same_v<T, bool>) {
    return TypeId::boolean;
  } else if constexpr (std::is_enum_v<T>) {
    return type_for<std::underlying_type_t<T>>();
  } else if constexpr (std::is_integral_v<T>) {
    constexpr int steps = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<TypeId>(static_cast<int>(std::is_signed_v<T> ? TypeId::int8 : TypeId::uint8) + steps);
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? TypeId::float32 : TypeId::float64;
  } else if constexpr (Text<T> || TextArray<T>) {
    return TypeId::string;
  } else if constexpr (Binary<T> || ByteArray<T>) {
    return TypeId::binary;
  } else if constexpr (Day<T>) {
    return TypeId::date;
  } else if constexpr (Instant<T>) {
    return LocalTime<T> ? TypeId::timestamp_ntz : TypeId::timestamp;
  } else if constexpr (TimeSpan<T> || TimePoint<T>) {
    return type_for<typename T::rep>();
  } else if constexpr (Array<T>) {
    return Type::list(field_for<ElementOf<T>>(""));
  } else if constexpr (List<T>) {
    return Type::list(field_for<typename T::value_type>(""));
  } else if constexpr (Map<T>) {
    return Type::map(field_for<typename T::key_type>(""), field_for<typename T::mapped_type>(""));
  } else {
    return Type::structure(fields_of<T>());
  }
}

template <class T>
Field field_for(std::string_view name) {
  if constexpr (Optional<T>) {
    Field field = field_for<typename T::value_type>(name);
    field.nullable = true;
    return field;
  } else {
    Field field{std::string(name), type_for<T>(), false};
    if constexpr (TimeSpan<T> || (TimePoint<T> && !Instant<T>)) {
      field.metadata.emplace(tick_key, concat('"', int64_t{T::period::num}, '/', int64_t{T::period::den}, '"'));
    }
    return field;
  }
}

/// The text in an array of `size` characters, which needs no terminator if it fills them.
inline std::string_view text_at(const void* place, size_t size) {
  const auto* first = static_cast<const char*>(place);
  return {first, static_cast<size_t>(std::find(first, first + size, '\0') - first)};
}

/// An aligned copy of the `T` at `place`.
template <class T>
T copy_at(const void* place) {
  return std::bit_cast<T>(load<std::array<unsigned char, sizeof(T)>>(place));
}

template <class Struct, class Pointer>
const void* place_of(const Struct& record, Pointer member) {
  using Member = MemberOf<Pointer>;
  static_assert(std::is_trivially_copyable_v<Member> || alignof(Member) <= alignof(Struct),
                "a packed struct can hold only trivially copyable members; use char[N] for text");
  return const_cast<const void*>(static_cast<const volatile void*>(std::addressof(record.*member)));
}

template <class T>
void append(ColumnBuilder& column, const T& value);

/// Appends the `T` at `place`, which need not be aligned.
template <class T>
void append_at(ColumnBuilder& column, const void* place) {
  if constexpr (TextArray<T>) {
    column.append_bytes(text_at(place, ArrayShape<T>::size));
  } else if constexpr (ByteArray<T>) {
    column.append_bytes({static_cast<const char*>(place), ArrayShape<T>::size});
  } else if constexpr (Array<T>) {
    for (size_t item = 0; item < ArrayShape<T>::size; ++item) {
      append_at<ElementOf<T>>(column.child(0), static_cast<const char*>(place) + item * sizeof(ElementOf<T>));
    }
    column.close_nested();
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    mapping::append(column, copy_at<T>(place));
  } else {
    mapping::append(column, *static_cast<const T*>(place));
  }
}

template <class T>
void append(ColumnBuilder& column, const T& value) {
  if constexpr (Optional<T>) {
    value ? mapping::append(column, *value) : column.append_nulls();
  } else if constexpr (std::is_same_v<T, bool>) {
    column.append_bool(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    column.append_number(value);
  } else if constexpr (Text<T> || Binary<T>) {
    column.append_bytes({reinterpret_cast<const char*>(value.data()), value.size()});
  } else if constexpr (Day<T>) {
    column.append_number(static_cast<int32_t>(value.time_since_epoch().count()));
  } else if constexpr (Instant<T>) {
    column.append_number(static_cast<int64_t>(std::chrono::floor<Duration>(value.time_since_epoch()).count()));
  } else if constexpr (TimePoint<T>) {
    column.append_number(value.time_since_epoch().count());
  } else if constexpr (TimeSpan<T>) {
    column.append_number(value.count());
  } else if constexpr (Array<T>) {
    append_at<T>(column, &value);
  } else if constexpr (List<T>) {
    for (const typename T::value_type& item : value) mapping::append(column.child(0), item);
    column.close_nested();
  } else if constexpr (Map<T>) {
    ColumnBuilder& pairs = column.child(0);
    for (const auto& pair : value) {
      mapping::append(pairs.child(0), pair.first);
      mapping::append(pairs.child(1), pair.second);
      pairs.close_nested();
    }
    column.close_nested();
  } else {
    size_t index = 0;
    for_each_member<T>([&](std::string_view, auto member) {
      append_at<MemberOf<decltype(member)>>(column.child(index++), place_of(value, member));
    });
    column.close_nested();
  }
}

/// Adds structs to a builder of `schema_of<Row>()`. Only the builder allocates, when it has to grow.
template <class Row>
void append_rows(BatchBuilder& builder, std::span<const Row> rows) {
  size_t index = 0;
  for_each_member<Row>([&](std::string_view, auto member) {
    ColumnBuilder& column = builder.column(index++);
    for (const Row& row : rows) append_at<MemberOf<decltype(member)>>(column, place_of(row, member));
  });
}

/// Fills an array of `size` bytes. Text may be shorter, and is then followed by zeros; binary must be as long.
Status read_bytes(const Column& column, size_t row, void* place, size_t size);
/// Where the elements of a list start, if it has exactly `size`.
Result<size_t> first_element(const Column& column, size_t row, size_t size);

template <class T>
Status read(const Column& column, size_t row, T& out);

/// Fills the freshly made `T` at `place`, which need not be aligned.
template <class T>
Status read_at(const Column& column, size_t row, void* place) {
  if constexpr (TextArray<T> || ByteArray<T>) {
    return read_bytes(column, row, place, ArrayShape<T>::size);
  } else if constexpr (Array<T>) {
    LAKEKIT_TRY(const size_t first, first_element(column, row, ArrayShape<T>::size));
    for (size_t item = 0; item < ArrayShape<T>::size; ++item) {
      void* element = static_cast<char*>(place) + item * sizeof(ElementOf<T>);
      LAKEKIT_CHECK(read_at<ElementOf<T>>(column.children[0], first + item, element));
    }
    return {};
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    T value = copy_at<T>(place);
    LAKEKIT_CHECK(mapping::read(column, row, value));
    std::memcpy(place, &value, sizeof value);
    return {};
  } else {
    return mapping::read(column, row, *static_cast<T*>(place));
  }
}

/// The constructor of a packed struct would run those of its members in misaligned places, which traps on 32-bit ARM.
/// So the compiler makes one, and it is copied.
template <class Struct>
std::vector<Struct> fresh_rows(size_t count) {
  if constexpr (alignof(Struct) < 4 && std::is_trivially_copyable_v<Struct> && requires { Struct{}; }) {
    static const Struct blank{};
    return std::vector<Struct>(count, blank);
  } else {
    return std::vector<Struct>(count);
  }
}

/// Fills one member of each of `records` from its column, starting at the row `first`.
template <class Struct, class Member, class Owner>
Status read_member(const Column& column, size_t first, std::span<Struct> records, Member Owner::*member) {
  static_assert(!std::is_const_v<Member>, "a const member cannot be read into");
  for (Struct& record : records) {
    LAKEKIT_CHECK(read_at<std::remove_cv_t<Member>>(column, first++, const_cast<void*>(place_of(record, member))));
  }
  return {};
}

/// Fills freshly made `records` from a struct column, starting at the row `first`.
template <class Struct>
Status read_rows(const Column& structure, size_t first, std::span<Struct> records) {
  Status status;
  size_t index = 0;
  for_each_member<Struct>([&](std::string_view name, auto member) {
    if (!status) return;
    status = read_member(structure.children[index++], first, records, member);
    if (!status) status = status.error().at("column '", name, "'");
  });
  return status;
}

/// `column` has the type that `type_for<T>` gives, and `out` is freshly made.
template <class T>
Status read(const Column& column, size_t row, T& out) {
  static_assert(!std::is_same_v<T, std::string_view>, "a view would dangle; read into std::string");
  if constexpr (Optional<T>) {
    if (!column.is_null(row)) return mapping::read(column, row, out.emplace());
    out.reset();
  } else if constexpr (std::is_same_v<T, bool>) {
    out = get_bit(column.values.data(), row);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    out = load<T>(column.values.data() + row * sizeof(T));
  } else if constexpr (Text<T> || Binary<T>) {
    const std::string_view bytes = column.bytes_at(row);
    const auto* first = reinterpret_cast<const typename T::value_type*>(bytes.data());
    if constexpr (!std::is_same_v<T, std::string_view>) out.assign(first, first + bytes.size());
  } else if constexpr (Day<T>) {
    out = T(std::chrono::days(column.values.as<int32_t>()[row]));
  } else if constexpr (Instant<T>) {
    out = T(std::chrono::floor<typename T::duration>(Duration(column.values.as<int64_t>()[row])));
  } else if constexpr (TimeSpan<T> || TimePoint<T>) {
    out = copy_at<T>(column.values.data() + row * sizeof(T));
  } else if constexpr (Array<T>) {
    return read_at<T>(column, row, &out);
  } else if constexpr (List<T> || Map<T>) {
    out.clear();
    const Column& items = column.children[0];
    const uint32_t* bounds = column.offsets.as<uint32_t>() + row;
    for (size_t item = bounds[0]; item < bounds[1]; ++item) {
      if constexpr (List<T>) {
        typename T::value_type element{};
        LAKEKIT_CHECK(mapping::read(items, item, element));
        out.push_back(std::move(element));
      } else {
        typename T::key_type key{};
        LAKEKIT_CHECK(mapping::read(items.children[0], item, key));
        LAKEKIT_CHECK(mapping::read(items.children[1], item, out[std::move(key)]));
      }
    }
  } else {
    return read_rows(column, row, std::span<T>(&out, 1));
  }
  return {};
}

/// The batch as a struct column of exactly `wanted`, with no null where a field is not nullable.
Result<Column> fit(const Batch& batch, const Schema& wanted);

}  // namespace lakekit::detail::mapping
