// Reading types and schemas in SQL's spelling.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/type.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit {
namespace detail::types {

struct Spelling {
  char name[14];
  TypeId id;
};

// The spellings besides those that `Type::to_string` gives.
inline constexpr Spelling synonyms[] = {
    {"bool", TypeId::boolean},    {"tinyint", TypeId::int8},    {"int8", TypeId::int8},
    {"smallint", TypeId::int16},  {"int16", TypeId::int16},     {"integer", TypeId::int32},
    {"int32", TypeId::int32},     {"bigint", TypeId::int64},    {"int64", TypeId::int64},
    {"real", TypeId::float32},    {"float32", TypeId::float32}, {"float64", TypeId::float64},
    {"numeric", TypeId::decimal}, {"dec", TypeId::decimal},     {"text", TypeId::string},
    {"varchar", TypeId::string},  {"char", TypeId::string},     {"timestamp_ltz", TypeId::timestamp},
    {"list", TypeId::list},
};

inline std::optional<TypeId> id_named(std::string_view name) {
  for (const Spelling& synonym : synonyms) {
    if (synonym.name == name) return synonym.id;
  }
  for (auto index = 0; index <= static_cast<int>(TypeId::map); ++index) {
    const auto id = static_cast<TypeId>(index);
    if (base_name(id) == name) return id;
  }
  return std::nullopt;
}

class Parser {
 public:
  explicit Parser(std::string_view& text) : text_(text) {}

  Result<Type> type(int depth) {
    if (depth > max_type_depth) return fail(Errc::invalid_argument, "types nest deeper than ", max_type_depth);
    const std::string name = to_lower(word());
    if (name.empty()) return expected("a type");
    const auto id = id_named(name);
    if (!id) {
      return fail(Errc::invalid_argument, "there is no type ", quote(name),
                  "; use boolean, byte, short, int, long, float, double, decimal(p,s), string, binary, date, "
                  "timestamp, timestamp_ntz, array<>, map<> or struct<>");
    }
    if (*id < TypeId::structure) return with_parameters(*id);
    if (!take('<')) return expected("'<'");
    LAKEKIT_TRY(Type nested, contents(*id, depth + 1));
    if (!take('>')) return expected("'>'");
    return nested;
  }

  Result<std::vector<Field>> fields(int depth) {
    std::vector<Field> all;
    do {
      LAKEKIT_TRY(std::string name, field_name());
      take(':');
      Result<Field> field = unnamed_field(depth);
      if (!field) return field.error().at("column ", quote(name));
      field->name = std::move(name);
      all.push_back(*std::move(field));
    } while (take(','));
    return all;
  }

  Status end() { return trim(text_).empty() ? Status() : expected("a comma or the end"); }

 private:
  Error expected(Label what) {
    const std::string_view rest = trim(text_);
    return fail(Errc::invalid_argument, "expected ", what, " at ", rest.empty() ? "the end" : quote(rest));
  }

  void skip_space() { text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size())); }

  bool peek(char letter) {
    skip_space();
    return text_.starts_with(letter);
  }

  bool take(char letter) {
    if (!peek(letter)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::string_view word() {
    skip_space();
    const std::string_view found = text_.substr(0, text_.find_first_of(" \t\r\n,:<>()`'\"=!+-*/%.;|&"));
    text_.remove_prefix(found.size());
    return found;
  }

  bool take_not_null() {
    const std::string_view before = text_;
    if (equals_ignoring_case(word(), "not") && equals_ignoring_case(word(), "null")) return true;
    text_ = before;
    return false;
  }

  Result<std::string> field_name() {
    if (!take('`')) {
      const std::string_view name = word();
      if (name.empty()) return expected("a column name (in `backticks` if it is not a plain word)");
      return std::string(name);
    }
    std::string name;
    while (true) {
      const size_t close = text_.find('`');
      if (close == std::string_view::npos) return expected("a closing backtick");
      const bool doubled = text_.substr(close).starts_with("``");
      name += text_.substr(0, close + doubled);
      text_.remove_prefix(close + 1 + doubled);
      if (!doubled) return name;
    }
  }

  Result<Field> unnamed_field(int depth) {
    LAKEKIT_TRY(Type parsed, type(depth));
    return Field{.type = std::move(parsed), .nullable = !take_not_null()};
  }

  Result<Type> contents(TypeId id, int depth) {
    if (id == TypeId::structure) {
      if (peek('>')) return Type::structure({});
      LAKEKIT_TRY(std::vector<Field> members, fields(depth));
      return Type::structure(std::move(members));
    }
    LAKEKIT_TRY(Field first, unnamed_field(depth));
    if (id == TypeId::list) return Type::list(std::move(first));
    if (!take(',')) return expected("a comma and the type of the map's values");
    LAKEKIT_TRY(Field second, unnamed_field(depth));
    return Type::map(std::move(first), std::move(second));
  }

  Result<Type> with_parameters(TypeId id) {
    if (!take('(')) return id == TypeId::fixed_binary ? Result<Type>(expected("a width")) : Type(id);
    const auto first = parse_int(word());
    const auto second = id == TypeId::decimal && take(',') ? parse_int(word()) : 0;
    if (!first || !second) return expected("a number");
    if (!take(')')) return expected("')'");

    if (id == TypeId::decimal) {
      if (*first >= 1 && *first <= 38 && *second <= *first) {
        return Type::decimal(static_cast<int>(*first), static_cast<int>(*second));
      }
      return fail(Errc::invalid_argument, "a decimal has 1 to 38 digits, and a scale of no more than that");
    }
    if (id == TypeId::string) return Type(id);
    if (id == TypeId::fixed_binary && *first <= INT32_MAX) return Type::fixed_binary(static_cast<int32_t>(*first));
    if ((id == TypeId::time || Type(id).is_timestamp()) && (*first == 3 || *first == 6 || *first == 9)) {
      return Type::temporal(id, static_cast<TimeUnit>(*first / 3 - 1));
    }
    return fail(Errc::invalid_argument, "type ", base_name(id), " does not take the parameter ", *first);
  }

  std::string_view& text_;
};

}  // namespace detail::types

LAKEKIT_INLINE Result<Type> detail::parse_type_prefix(std::string_view& text) {
  return types::Parser(text).type(1);
}

LAKEKIT_INLINE Result<Type> Type::parse(std::string_view text) {
  detail::types::Parser parser(text);
  LAKEKIT_TRY(Type type, parser.type(1));
  LAKEKIT_CHECK(parser.end());
  LAKEKIT_CHECK(detail::check_names(type.fields()));
  return type;
}

LAKEKIT_INLINE Result<Schema> Schema::parse(std::string_view text) {
  detail::types::Parser parser(text);
  LAKEKIT_TRY(std::vector<Field> fields, parser.fields(1));
  LAKEKIT_CHECK(parser.end());
  LAKEKIT_CHECK(detail::check_names(fields));
  return Schema(std::move(fields));
}

}  // namespace lakekit
