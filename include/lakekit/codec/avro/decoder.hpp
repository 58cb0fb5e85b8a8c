// Avro's binary encoding, and its container files.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/codec/avro/schema.hpp"
#include "lakekit/codec/varint.hpp"
#include "lakekit/core/bits.hpp"

namespace lakekit::detail::avro {

/// Reads values from borrowed bytes. After a fault, every value is empty and every loop ends.
class Decoder {
 public:
  explicit Decoder(Bytes bytes)
      : at_(bytes.data()), end_(at_ + bytes.size()), steps_left_(16 * uint64_t{bytes.size()} + 4096) {}

  bool broken() const { return broken_; }
  bool at_end() const { return at_ == end_; }
  void set_broken() {
    broken_ = true;
    at_ = end_;
  }

  /// An `int` or a `long`.
  int64_t integer() {
    uint64_t code;
    if (read_varint(at_, end_, code)) return zigzag_decode(code);
    set_broken();
    return 0;
  }
  std::string_view fixed(int64_t size) {
    if (size < 0 || size > end_ - at_) {
      set_broken();
      return {};
    }
    return as_text({std::exchange(at_, at_ + size), static_cast<size_t>(size)});
  }
  /// `bytes` or a `string`.
  std::string_view bytes() { return fixed(integer()); }
  /// A `float`, a `double`, or as `uint8_t` a `boolean`.
  template <class T>
  T plain() {
    const std::string_view bytes = fixed(sizeof(T));
    return bytes.empty() ? T() : load<T>(bytes.data());
  }

  /// The branch of a union that follows, or null after a fault.
  const Node* branch(const Node& choice) {
    const auto index = static_cast<uint64_t>(integer());
    if (index >= choice.children.size()) set_broken();
    return broken_ ? nullptr : choice.children[static_cast<size_t>(index)].get();
  }
  std::string_view symbol(const Node& enumeration);
  /// True if another item of an array or map follows. `left` starts at 0.
  bool next_item(uint64_t& left);
  /// Counts a value against the size of the input: nulls and empty records take no bytes, but they take time.
  bool step() {
    if (steps_left_-- == 0) set_broken();
    return !broken_;
  }

  void skip(const Node& node);

 private:
  const uint8_t* at_;
  const uint8_t* end_;
  uint64_t steps_left_;
  bool broken_ = false;
};

/// True if `bytes` start as a container file does.
inline bool is_container(Bytes bytes) {
  return as_text(bytes).starts_with("Obj\x01");
}

/// The first record of an uncompressed container file, as JSON. Null fields are left out, and bytes are base64.
Result<std::string> container_as_json(Bytes bytes);

}  // namespace lakekit::detail::avro
