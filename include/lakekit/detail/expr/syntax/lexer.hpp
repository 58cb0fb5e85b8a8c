// Cutting SQL into tokens.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/api/data/value.hpp"

namespace lakekit::detail::expr {

struct Token {
  enum class Kind : uint8_t { end, word, quoted_name, string, number, symbol, malformed };

  Kind kind = Kind::end;
  std::string text = {};  ///< Without quotes and escapes. Of a malformed token: what is wrong.
  size_t start = 0;
  size_t end = 0;
};

/// The first token at or after `position`; white space and comments are skipped.
Token read_token(std::string_view sql, size_t position);

/// The value of a number token, typed as Spark types it: `1` int, `1L` long, `1.5` decimal, `1e0` double.
Result<Value> number_value(std::string_view text);

/// True for a word that is printed in backticks when it is a name.
bool is_reserved(std::string_view word);

}  // namespace lakekit::detail::expr
