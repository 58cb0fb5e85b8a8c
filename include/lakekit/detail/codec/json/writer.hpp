// Writing compact JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lakekit/detail/core/literals.hpp"

namespace lakekit::detail::json {

/// Appends `text` in quotes, with escapes. A byte that is not UTF-8 becomes U+FFFD.
void append_string(std::string& out, std::string_view text);
/// `text` as a JSON string.
std::string quoted(std::string_view text);

/// Appends one value to a string, and places the commas:
/// `Writer(out).begin_object().key("size").integer(3).end_object();`
class Writer {
 public:
  explicit Writer(std::string& out) : out_(&out) {}

  Writer& begin_object() { return open('{'); }
  Writer& end_object() { return close('}'); }
  Writer& begin_array() { return open('['); }
  Writer& end_array() { return close(']'); }
  Writer& key(Label name);

  Writer& null() { return raw("null"); }
  Writer& boolean(bool value) { return raw(value ? "true" : "false"); }
  Writer& integer(int64_t number);
  /// NaN and the infinities become strings.
  Writer& real(double number);
  Writer& string(std::string_view text);
  /// A value that is JSON already.
  Writer& raw(Label json);

 private:
  Writer& open(char bracket);
  Writer& close(char bracket);

  std::string* out_;
  bool after_value_ = false;
};

}  // namespace lakekit::detail::json
