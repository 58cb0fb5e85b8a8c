// JSON as a tree, for small documents.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/detail/codec/json/reader.hpp"

namespace lakekit::detail::json {

/// A value. Look-ups can be chained: what is missing has `Kind::invalid`.
struct Node {
  Kind kind = Kind::invalid;
  std::string key = {};             ///< Its name, in an object.
  std::string text = {};            ///< A decoded string, a number as spelled, `true` or `false`.
  std::vector<Node> children = {};  ///< Elements or members, in order.

  /// The last member called `name`.
  const Node& operator[](Label name) const;
  /// Neither missing nor null.
  bool has_value() const { return kind > Kind::null; }
  bool is_true() const { return kind == Kind::boolean && text == "true"; }
  /// A whole number that fits.
  std::optional<int64_t> integer() const;
  /// As compact JSON.
  std::string to_json() const;
};

/// The next value of `reader`, whose status tells of faults.
Node read_node(Reader& reader);
/// All of `text` as one value. Faults are reported with `code`.
Result<Node> parse(std::string_view text, Errc code = Errc::corrupt);

}  // namespace lakekit::detail::json
