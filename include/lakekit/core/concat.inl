// Joining text and integers without streams.
#pragma once

#include "lakekit/core/concat.hpp"
#include "lakekit/core/config.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE void Piece::append_to(std::string& out) const {
  if (kind_ == Kind::text) {
    out.append(text_, static_cast<size_t>(number_));
  } else if (kind_ == Kind::letter) {
    out += static_cast<char>(number_);
  } else if (kind_ == Kind::signed_number) {
    out += std::to_string(static_cast<int64_t>(number_));
  } else {
    out += std::to_string(number_);
  }
}

LAKEKIT_INLINE std::string concat_pieces(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) piece.append_to(out);
  return out;
}

}  // namespace lakekit::detail
