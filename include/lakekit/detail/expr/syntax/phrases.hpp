// Cutting up SQL that holds several expressions, such as a list or a clause. Words match in any letter case.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace lakekit::detail::expr {

/// True if nothing but white space and comments is left.
bool is_blank(std::string_view sql);
/// Takes a word or symbol from the front of `sql`, if it is there.
bool take_first(std::string_view& sql, std::string_view word);
/// Takes a word from the end of `sql`, if it is there and something precedes it.
bool take_last(std::string_view& sql, std::string_view word);
/// Takes and returns what precedes the first `separator` outside brackets and quotes, which is taken too.
std::optional<std::string_view> take_until(std::string_view& sql, std::string_view separator);
/// The items between the commas that are outside brackets and quotes.
std::vector<std::string_view> list_items(std::string_view sql);

}  // namespace lakekit::detail::expr
