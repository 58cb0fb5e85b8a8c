// Writing Thrift's compact protocol.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "lakekit/codec/thrift/wire.hpp"

namespace lakekit::detail::thrift {

/// Appends one struct to a string: write its fields, then call `end`.
class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  void boolean(int id, bool value) { field(id, value ? Wire::yes : Wire::no); }
  void i8(int id, int8_t value);
  void i32(int id, int32_t value) { integer(id, Wire::i32, value); }
  void i64(int id, int64_t value) { integer(id, Wire::i64, value); }
  void binary(int id, std::string_view bytes);
  /// Starts a struct field, which `end` closes.
  void begin(int id);
  /// A struct field without fields.
  void empty(int id);
  /// Starts a list field; `size` elements follow. A list of booleans has the type `Wire::yes`.
  void list(int id, Wire type, size_t size);

  void boolean_element(bool value);
  void integer_element(int64_t value);
  void binary_element(std::string_view bytes);
  /// Starts a struct in a list, which `end` closes.
  void begin_element();

  /// Closes the innermost struct.
  void end();

 private:
  void field(int id, Wire type);
  void integer(int id, Wire type, int64_t value);

  std::string& out_;
  std::array<int, max_depth> last_ids_{};
  size_t depth_ = 0;
};

}  // namespace lakekit::detail::thrift
