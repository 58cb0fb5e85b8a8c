// Joining text and integers without streams.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace lakekit::detail {

/// One argument of `concat`. Borrowing, so that a call site compiles to a few stores and one call.
class Piece {
 public:
  Piece(std::string_view text) : text_(text.data() ? text.data() : ""), number_(text.size()) {}
  Piece(const std::string& text) : text_(text.data()), number_(text.size()) {}
  Piece(const char* text) : Piece(std::string_view(text)) {}
  Piece(char letter) : number_(static_cast<unsigned char>(letter)), kind_(Kind::letter) {}
  template <std::integral T>
  Piece(T number)
      : number_(static_cast<uint64_t>(number)),
        kind_(std::signed_integral<T> ? Kind::signed_number : Kind::unsigned_number) {}

  void append_to(std::string& out) const;

 private:
  enum class Kind : uint8_t { text, letter, signed_number, unsigned_number };
  const char* text_ = nullptr;
  uint64_t number_;
  Kind kind_ = Kind::text;
};

std::string concat_pieces(std::initializer_list<Piece> pieces);

/// Joins strings, characters and integers: `concat("page ", 3)`.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return concat_pieces({Piece(parts)...});
}

}  // namespace lakekit::detail
