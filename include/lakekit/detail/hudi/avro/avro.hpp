// Reading Avro: schemas, values and container files.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/api/core/result.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit::detail::avro {

/// Types nest at most this deep; a union is a level.
inline constexpr int max_depth = 128;

/// `choice` is a union.
enum class Kind : uint8_t {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  fixed,
  enumeration,
  array,
  map,
  record,
  choice
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Node {
  Kind kind = Kind::null;
  std::string logical = {};             ///< The `logicalType`.
  int64_t size = 0;                     ///< Of a `fixed`.
  int64_t precision = 0;                ///< Of a decimal.
  int64_t scale = 0;                    ///< Of a decimal.
  std::vector<std::string> names = {};  ///< A record's fields, or an enumeration's symbols.
  std::vector<NodePtr> children = {};   ///< Fields, items, values, or the branches of a union.
  int depth = 1;                        ///< Levels in the tree.
  uint64_t weight = 1;                  ///< Nodes in the tree, with named types spelled out each time.
};

/// A recursive type is `Errc::unsupported`.
Result<NodePtr> parse_schema(std::string_view json);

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

/// True if `bytes` start as a container file does.
inline bool is_container(Bytes bytes) {
  return as_text(bytes).starts_with("Obj\x01");
}

/// The first record of an uncompressed container file, as JSON. Null fields are left out, and bytes are base64.
Result<std::string> container_as_json(Bytes bytes);

}  // namespace lakekit::detail::avro
