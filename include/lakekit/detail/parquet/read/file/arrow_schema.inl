// Finding the durations in Arrow's schema, a FlatBuffer. The slots are those of Message.fbs and Schema.fbs.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/durations.hpp"
#include "lakekit/detail/parquet/read/file/arrow_schema.hpp"

namespace lakekit::detail::pq_read {

/// Objects are known by their position. Position 0 is an absent one, and whatever lies outside the bytes reads as 0.
class FlatBuffer {
 public:
  explicit FlatBuffer(Bytes bytes) : bytes_(bytes) {}

  template <class T>
  T number(uint64_t at) const {
    return at == 0 || at > bytes_.size() || bytes_.size() - at < sizeof(T) ? 0 : load<T>(bytes_.data() + at);
  }
  uint64_t follow(uint64_t at) const { return at == 0 ? 0 : at + number<uint32_t>(at); }

  uint64_t slot(uint64_t table, unsigned index) const {
    const uint64_t layout = table - static_cast<uint64_t>(int64_t{number<int32_t>(table)});
    const unsigned entry = 4 + 2 * index;
    const auto offset = entry < number<uint16_t>(layout) ? number<uint16_t>(layout + entry) : 0u;
    return offset == 0 ? 0 : table + offset;
  }
  uint64_t element(uint64_t vector, size_t index) const {
    return index < number<uint32_t>(vector) ? follow(vector + 4 + 4 * uint64_t{index}) : 0;
  }

 private:
  Bytes bytes_;
};

/// `field` is Arrow's for a value of `type`, which is at `path` in `column`.
inline void note_units(const FlatBuffer& arrow, uint64_t field, const Type& type, const std::string& path,
                       Field& column) {
  constexpr uint8_t duration = 18;
  constexpr const char* units[] = {R"("s")", R"("ms")", R"("us")", R"("ns")"};
  if (type.id() == TypeId::int64 && arrow.number<uint8_t>(arrow.slot(field, 2)) == duration) {
    const uint64_t stated = arrow.slot(arrow.follow(arrow.slot(field, 3)), 0);
    const unsigned unit = stated == 0 ? 1u : arrow.number<uint16_t>(stated);
    if (unit < std::size(units)) column.metadata[concat(duration_unit_key, path)] = units[unit];
  }
  const uint64_t children = arrow.follow(arrow.slot(field, 5));
  for (size_t i = 0; children != 0 && i < type.fields().size(); ++i) {
    const Field& child = type.fields()[i];
    note_units(arrow, arrow.element(children, i), child.type,
               type.id() == TypeId::structure ? concat(path, '.', child.name) : path, column);
  }
}

LAKEKIT_INLINE void note_durations(const pq::FileMetadata& metadata, Tree& tree) {
  const auto may_be_duration = [](const Leaf& leaf) { return leaf.type.id() == TypeId::int64; };
  if (std::none_of(tree.leaves.begin(), tree.leaves.end(), may_be_duration)) return;
  const std::string* const text = metadata.value_of("ARROW:schema");
  const std::optional<std::string> bytes = text ? decode_base64(*text) : std::nullopt;
  if (!bytes) return;
  const FlatBuffer arrow(as_bytes(*bytes));
  const uint64_t message = arrow.follow(bytes->starts_with("\xff\xff\xff\xff") ? 8 : 4);  // after its length
  const uint64_t fields = arrow.follow(arrow.slot(arrow.follow(arrow.slot(message, 2)), 1));
  if (arrow.number<uint32_t>(fields) != tree.schema.size()) return;
  std::vector<Field> columns(tree.schema.fields().begin(), tree.schema.fields().end());
  for (size_t i = 0; i < columns.size(); ++i) {
    note_units(arrow, arrow.element(fields, i), columns[i].type, "", columns[i]);
  }
  tree.schema = std::move(columns);
}

}  // namespace lakekit::detail::pq_read
