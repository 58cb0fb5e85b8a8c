// How each C++ type becomes a column type, is appended to a column, and is read back.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "lakekit/api/data/builder.hpp"

namespace lakekit::detail::mapping {

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept TimePoint = std::is_same_v<T, std::chrono::time_point<typename T::clock, typename T::duration>>;
template <class T>
concept TimeSpan = std::is_same_v<T, std::chrono::duration<typename T::rep, typename T::period>>;
template <class T>
concept Day = TimePoint<T> && std::is_same_v<typename T::duration, std::chrono::days>;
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

template <class Struct, class Visit>
void for_each_member(Visit&& visit) {
  // No such function? Name the struct's members with LAKEKIT_FIELDS, in the struct's own namespace.
  lakekit_fields(static_cast<const Struct*>(nullptr), visit);
}

template <class T>
Field field_for(std::string_view name);

template <class Struct>
std::vector<Field> fields_of() {
  std::vector<Field> fields;
  for_each_member<Struct>([&]<class Member, class Owner>(std::string_view name, Member Owner::*) {
    fields.push_back(field_for<Member>(name));
  });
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
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? TypeId::float32 : TypeId::float64;
  } else if constexpr (Text<T>) {
    return TypeId::string;
  } else if constexpr (Binary<T>) {
    return TypeId::binary;
  } else if constexpr (Day<T>) {
    return TypeId::date;
  } else if constexpr (TimePoint<T>) {
    constexpr bool local = std::is_same_v<typename T::clock, std::chrono::local_t>;
    static_assert(local || std::is_same_v<typename T::clock, std::chrono::system_clock>, "this clock has no calendar");
    return local ? TypeId::timestamp_ntz : TypeId::timestamp;
  } else if constexpr (TimeSpan<T>) {
    return type_for<typename T::rep>();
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
    return {std::string(name), type_for<typename T::value_type>(), true};
  } else {
    return {std::string(name), type_for<T>(), false};
  }
}

template <class T>
void append(ColumnBuilder& column, const T& value) {
  if constexpr (Optional<T>) {
    value ? append(column, *value) : column.append_nulls();
  } else if constexpr (std::is_same_v<T, bool>) {
    column.append_bool(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    column.append_number(value);
  } else if constexpr (Text<T> || Binary<T>) {
    column.append_bytes({reinterpret_cast<const char*>(value.data()), value.size()});
  } else if constexpr (Day<T>) {
    column.append_number(static_cast<int32_t>(value.time_since_epoch().count()));
  } else if constexpr (TimePoint<T>) {
    column.append_number<int64_t>(std::chrono::floor<Duration>(value.time_since_epoch()).count());
  } else if constexpr (TimeSpan<T>) {
    column.append_number(value.count());
  } else if constexpr (List<T>) {
    for (const typename T::value_type& item : value) append(column.child(0), item);
    column.close_nested();
  } else if constexpr (Map<T>) {
    ColumnBuilder& pairs = column.child(0);
    for (const auto& pair : value) {
      append(pairs.child(0), pair.first);
      append(pairs.child(1), pair.second);
      pairs.close_nested();
    }
    column.close_nested();
  } else {
    size_t index = 0;
    for_each_member<T>([&](std::string_view, auto member) { append(column.child(index++), value.*member); });
    column.close_nested();
  }
}

/// `column` has the type that `type_for<T>` gives, and `out` is freshly made.
template <class T>
void read(const Column& column, size_t row, T& out) {
  static_assert(!std::is_same_v<T, std::string_view>, "a view would dangle; read into std::string");
  if constexpr (Optional<T>) {
    column.is_null(row) ? out.reset() : read(column, row, out.emplace());
  } else if constexpr (std::is_same_v<T, bool>) {
    out = get_bit(column.values.data(), row);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    out = load<T>(column.values.data() + row * sizeof(T));
  } else if constexpr (Text<T> || Binary<T>) {
    const std::string_view bytes = column.bytes_at(row);
    const auto* first = reinterpret_cast<const typename T::value_type*>(bytes.data());
    out.assign(first, first + bytes.size());
  } else if constexpr (Day<T>) {
    out = T(std::chrono::days(column.values.as<int32_t>()[row]));
  } else if constexpr (TimePoint<T>) {
    out = T(std::chrono::floor<typename T::duration>(Duration(column.values.as<int64_t>()[row])));
  } else if constexpr (TimeSpan<T>) {
    out = T(load<typename T::rep>(column.values.data() + row * sizeof(T)));
  } else if constexpr (List<T> || Map<T>) {
    out.clear();
    const Column& items = column.children[0];
    const uint32_t* bounds = column.offsets.as<uint32_t>() + row;
    for (size_t item = bounds[0]; item < bounds[1]; ++item) {
      if constexpr (List<T>) {
        typename T::value_type element{};
        read(items, item, element);
        out.push_back(std::move(element));
      } else {
        typename T::key_type key{};
        read(items.children[0], item, key);
        read(items.children[1], item, out[std::move(key)]);
      }
    }
  } else {
    size_t index = 0;
    for_each_member<T>([&](std::string_view, auto member) { read(column.children[index++], row, out.*member); });
  }
}

/// The batch as a struct column of exactly `wanted`, with no null where a field is not nullable.
Result<Column> fit(const Batch& batch, const Schema& wanted);

}  // namespace lakekit::detail::mapping
