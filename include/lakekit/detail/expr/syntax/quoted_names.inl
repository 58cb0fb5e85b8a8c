// Respelling column names in double quotes.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/query/expr.hpp"
#include "lakekit/detail/expr/syntax/lexer.hpp"
#include "lakekit/detail/expr/syntax/quoted_names.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE std::string with_backticks(std::string_view sql, const Schema& schema) {
  using Kind = expr::Token::Kind;
  std::string respelt;
  size_t copied = 0;
  bool after_dot = false;
  for (expr::Token token = expr::read_token(sql, 0); token.kind != Kind::end && token.kind != Kind::malformed;
       token = expr::read_token(sql, token.end)) {
    const std::optional<size_t> column = sql[token.start] == '"' ? schema.find(token.text) : std::nullopt;
    if ((column && schema[*column].name == token.text) || (after_dot && sql[token.start] == '"')) {
      respelt.append(sql.substr(copied, token.start - copied)) += '`';
      for (const char letter : token.text) respelt.append(letter == '`' ? 2 : 1, letter);
      respelt += '`';
      copied = token.end;
    } else if (column) {  // a string, which in double quotes would be refused as doubtful
      respelt.append(sql.substr(copied, token.start - copied)) += Expr(Value(token.text)).to_string();
      copied = token.end;
    }
    after_dot = token.kind == Kind::symbol && token.text == ".";
  }
  return respelt.append(sql.substr(copied));
}

}  // namespace lakekit::detail
