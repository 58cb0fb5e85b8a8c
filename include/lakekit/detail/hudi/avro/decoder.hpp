// Avro's binary encoding.
#pragma once

#include <string_view>
#include <utility>

#include "lakekit/codec/avro/schema.hpp"
#include "lakekit/codec/varint.hpp"
#include "lakekit/core/bits.hpp"
#include "lakekit/core/buffer.hpp"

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
  /// The symbol of an enumeration that follows.
  std::string_view symbol(const Node& enumeration);
  /// True if another item of an array or map follows. `left` starts at 0.
  bool next_item(uint64_t& left);
  /// Counts a value against the size of the input: nulls and empty records take no bytes, but they take time.
  bool step() { return spend(1); }
  /// Counts text that is copied from the schema, which could otherwise be multiplied by every byte of the input.
  std::string_view copy_name(std::string_view name) { return spend(name.size() / 16) ? name : std::string_view(); }

  /// Passes over a value of that type.
  void skip(const Node& node);

 private:
  bool spend(uint64_t steps) {
    if (steps > steps_left_) set_broken();
    if (!broken_) steps_left_ -= steps;
    return !broken_;
  }

  const uint8_t* at_;
  const uint8_t* end_;
  uint64_t steps_left_;
  bool broken_ = false;
};

}  // namespace lakekit::detail::avro
