// SQL's tokens, as Spark spells them.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/expr/syntax/lexer.hpp"

namespace lakekit::detail::expr {

inline bool is_word_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return is_digit(letter) || byte == '_' || byte >= 0x80 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

inline size_t skip_blanks(std::string_view sql, size_t at) {
  while (true) {
    at = std::min(sql.find_first_not_of(" \t\r\n", at), sql.size());
    const std::string_view rest = sql.substr(at);
    if (rest.starts_with("--")) {
      at = sql.find('\n', at);
    } else if (const size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : 0; close != 0 && close != rest.npos) {
      at += close + 2;
    } else {
      return at;
    }
  }
}

/// Reads what follows a backslash, and returns its length.
inline size_t read_escape(std::string_view rest, std::string& out) {
  const std::string_view digits = rest.substr(1, 4);
  const auto is_hex = [](char letter) { return hex_digit(letter) >= 0; };
  if (rest[0] == 'u' && digits.size() == 4 && std::all_of(digits.begin(), digits.end(), is_hex)) {
    char32_t code_point = 0;
    for (const char letter : digits) code_point = code_point * 16 + static_cast<char32_t>(hex_digit(letter));
    append_utf8(out, code_point);
    return 5;
  }
  if (rest[0] == '%' || rest[0] == '_') out += '\\';  // they stay escaped for LIKE
  const size_t control = std::string_view("ntrb0").find(rest[0]);
  out += control == rest.npos ? rest[0] : "\n\t\r\b"[control];
  return 1;
}

inline void read_quoted(std::string_view sql, bool raw, Token& token) {
  const char mark = sql[token.end++];
  token.kind = mark == '`' ? Token::Kind::quoted_name : Token::Kind::string;
  while (token.end < sql.size()) {
    const char letter = sql[token.end++];
    const bool more = token.end < sql.size();
    if (letter == mark && !(more && sql[token.end] == mark)) return;
    if (letter == '\\' && mark != '`' && !raw && more) {
      token.end += read_escape(sql.substr(token.end), token.text);
    } else {
      token.text += letter;
      token.end += letter == mark;
    }
  }
  token.kind = Token::Kind::malformed;
  token.text = concat("the opening ", mark, " is never closed");
}

inline size_t number_end(std::string_view sql, size_t at) {
  for (; at < sql.size(); ++at) {
    const bool exponent_sign = (sql[at] == '-' || sql[at] == '+') && (sql[at - 1] | 0x20) == 'e';
    if (!is_word_letter(sql[at]) && sql[at] != '.' && !exponent_sign) break;
  }
  return at;
}

LAKEKIT_INLINE Token read_token(std::string_view sql, size_t position) {
  Token token;
  token.start = token.end = skip_blanks(sql, position);
  const std::string_view rest = sql.substr(token.start);
  if (rest.empty()) return token;
  const char second = rest.size() > 1 ? rest[1] : ' ';
  const bool raw = (rest[0] | 0x20) == 'r' && (second == '\'' || second == '"');
  if (raw || rest[0] == '\'' || rest[0] == '"' || rest[0] == '`') {
    token.end += raw;
    read_quoted(sql, raw, token);
    return token;
  }
  if (is_digit(rest[0]) || (rest[0] == '.' && is_digit(second))) {
    token.kind = Token::Kind::number;
    token.end = number_end(sql, token.start + 1);
  } else if (is_word_letter(rest[0])) {
    token.kind = Token::Kind::word;
    while (token.end < sql.size() && is_word_letter(sql[token.end])) ++token.end;
  } else {
    token.kind = Token::Kind::symbol;
    token.end = token.start + 1;
    for (const std::string_view symbol : {"<=", ">=", "<>", "!=", "==", "||", "::", "<=>"}) {
      if (rest.starts_with(symbol)) token.end = token.start + symbol.size();
    }
  }
  token.text = sql.substr(token.start, token.end - token.start);
  return token;
}

inline Result<Value> decimal_value(std::string_view text) {
  const size_t point = text.find('.');
  const size_t scale = point == text.npos ? 0 : text.size() - point - 1;
  Int128 unscaled;
  if (scale > 38 || !parse_decimal(text, 38, static_cast<int>(scale), unscaled)) {
    return fail(Errc::invalid_data, quote(text), " is not a number of at most 38 digits");
  }
  int precision = std::max(static_cast<int>(scale), 1);
  while (!fits_precision(unscaled, precision)) ++precision;
  return Value::from_integer(Type::decimal(precision, static_cast<int>(scale)), unscaled);
}

LAKEKIT_INLINE Result<Value> number_value(std::string_view text) {
  const std::string lower = to_lower(text);
  if (lower.ends_with("bd")) return decimal_value(text.substr(0, text.size() - 2));
  constexpr TypeId suffixed[] = {TypeId::int8, TypeId::int16, TypeId::int64, TypeId::float32, TypeId::float64};
  if (const size_t suffix = std::string_view("yslfd").find(lower.back()); suffix != text.npos) {
    return parse_value(text.substr(0, text.size() - 1), suffixed[suffix]);
  }
  if (lower.find('e') != text.npos) return parse_value(text, TypeId::float64);
  int64_t number = 0;
  if (!parse_integer(text, number)) return decimal_value(text);
  return Value::from_integer(range_of(TypeId::int32).holds(number) ? TypeId::int32 : TypeId::int64, number);
}

LAKEKIT_INLINE bool is_reserved(std::string_view word) {
  constexpr std::string_view reserved =
      " and or not is in like ilike rlike between case when then else null true false current_date current_timestamp ";
  return word.find(' ') == word.npos && reserved.find(concat(' ', to_lower(word), ' ')) != word.npos;
}

}  // namespace lakekit::detail::expr
