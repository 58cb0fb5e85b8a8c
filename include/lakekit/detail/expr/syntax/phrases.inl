// Cutting up SQL that holds several expressions.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/expr/syntax/lexer.hpp"
#include "lakekit/detail/expr/syntax/phrases.hpp"

namespace lakekit::detail::expr {

inline bool spells(const Token& token, std::string_view word) {
  return (token.kind == Token::Kind::word || token.kind == Token::Kind::symbol) &&
         equals_ignoring_case(token.text, word);
}

/// A word after a dot is the name of a field.
inline bool is_keyword(const Token& before, const Token& token, std::string_view word) {
  return spells(token, word) && !spells(before, ".");
}

LAKEKIT_INLINE bool is_blank(std::string_view sql) {
  return read_token(sql, 0).kind == Token::Kind::end;
}

LAKEKIT_INLINE bool take_first(std::string_view& sql, std::string_view word) {
  const Token token = read_token(sql, 0);
  if (!spells(token, word)) return false;
  sql.remove_prefix(token.end);
  return true;
}

LAKEKIT_INLINE bool take_last(std::string_view& sql, std::string_view word) {
  Token before;
  Token last = read_token(sql, 0);
  for (Token next; (next = read_token(sql, last.end)).kind != Token::Kind::end;) before = std::exchange(last, next);
  if (before.kind == Token::Kind::end || !is_keyword(before, last, word)) return false;
  sql = sql.substr(0, before.end);
  return true;
}

LAKEKIT_INLINE std::optional<std::string_view> take_until(std::string_view& sql, std::string_view separator) {
  int depth = 0;
  for (Token before, token; (token = read_token(sql, before.end)).kind != Token::Kind::end; before = token) {
    if (depth == 0 && is_keyword(before, token, separator)) {
      return trim(std::exchange(sql, sql.substr(token.end)).substr(0, token.start));
    }
    depth += (spells(token, "(") || spells(token, "[")) - (spells(token, ")") || spells(token, "]"));
  }
  return std::nullopt;
}

LAKEKIT_INLINE std::vector<std::string_view> list_items(std::string_view sql) {
  std::vector<std::string_view> items;
  while (const auto item = take_until(sql, ",")) items.push_back(*item);
  items.push_back(trim(sql));
  return items;
}

}  // namespace lakekit::detail::expr
