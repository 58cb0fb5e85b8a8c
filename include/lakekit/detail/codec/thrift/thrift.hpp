// Thrift's compact protocol.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail::thrift {

/// A boolean field holds its value in its type.
enum class Wire : uint8_t { stop, yes, no, i8, i16, i32, i64, real, binary, list, set, map, structure, uuid };

/// Values that are skipped may nest this deep.
inline constexpr int max_depth = 32;

/// A field of the struct being read. Start each struct with a fresh one.
struct FieldHeader {
  int32_t id = 0;
  Wire type = Wire::stop;
};

struct ListHeader {
  Wire type = Wire::stop;
  size_t size = 0;  ///< Never more than the bytes that are left.
};

/// A pull parser. The first fault sticks: from then on every read gives zero and every struct is at its end.
/// Each read takes the type that the input declared, and a type that does not fit is a fault.
class Reader {
 public:
  explicit Reader(Bytes bytes) : begin_(bytes.data()), at_(begin_), end_(begin_ + bytes.size()) {}

  /// Moves to the next field; false at the end of the struct. The caller then reads or skips the value.
  bool next(FieldHeader& field);
  /// Checks that a struct comes next, and gives the header to read it with.
  FieldHeader enter(Wire type);

  int32_t i32(Wire type);
  int64_t i64(Wire type);
  /// The value of a boolean field.
  bool boolean(Wire type);
  /// An element of a list of booleans.
  bool boolean_element();
  /// Borrows from the input.
  std::string_view binary(Wire type);
  ListHeader list(Wire type);
  /// Passes over a field's value.
  void skip(Wire type);
  /// Goes to a `position` that an earlier reader of the same bytes gave.
  void seek(size_t position) { at_ = begin_ + position; }

  /// Records a fault of the caller's. `why` is a literal.
  void reject(const char* why);
  bool failed() const { return fault_ != nullptr; }
  /// True if the fault is that the input ended: more bytes might cure it.
  bool truncated() const { return truncated_; }
  /// The bytes consumed, or the place of the fault.
  size_t position() const { return failed() ? fault_position_ : static_cast<size_t>(at_ - begin_); }
  /// The fault, if any, as `Errc::corrupt`.
  Status status() const;

 private:
  uint8_t byte();
  uint64_t varint();
  bool has(uint64_t bytes);
  void skip(Wire type, int depth);
  void skip_element(Wire type, int depth);

  const uint8_t* begin_;
  const uint8_t* at_;
  const uint8_t* end_;
  const char* fault_ = nullptr;
  size_t fault_position_ = 0;
  bool truncated_ = false;
};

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
