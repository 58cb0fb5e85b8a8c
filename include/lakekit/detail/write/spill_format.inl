// Batches as bytes, for scratch files that only this process reads.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/write/spill_format.hpp"

namespace lakekit::detail::writing {

struct PackedColumn {
  uint32_t length;
  uint32_t null_count;
  uint32_t validity_bytes;
  uint32_t offset_bytes;
  uint64_t value_bytes;
};

constexpr size_t packed_size(size_t bytes) {
  return (bytes + packed_alignment - 1) / packed_alignment * packed_alignment;
}

inline Status pack_bytes(Bytes bytes, Buffer& out) {
  constexpr uint8_t zeros[packed_alignment] = {};
  LAKEKIT_CHECK(out.append(bytes));
  return out.append({zeros, packed_size(bytes.size()) - bytes.size()});
}

inline Status pack_column(const Column& column, Buffer& out) {
  const PackedColumn header{static_cast<uint32_t>(column.length), static_cast<uint32_t>(column.null_count),
                            static_cast<uint32_t>(column.validity.size()), static_cast<uint32_t>(column.offsets.size()),
                            column.values.size()};
  LAKEKIT_CHECK(pack_bytes({reinterpret_cast<const uint8_t*>(&header), sizeof header}, out));
  for (const Buffer* part : {&column.validity, &column.offsets, &column.values}) {
    LAKEKIT_CHECK(pack_bytes(part->bytes(), out));
  }
  for (const Column& child : column.children) LAKEKIT_CHECK(pack_column(child, out));
  return {};
}

inline Column unpack_column(const Type& type, const Buffer& packed, size_t& offset) {
  const auto next = [&](size_t bytes) {
    return packed.slice(std::exchange(offset, offset + packed_size(bytes)), bytes);
  };
  const auto header = load<PackedColumn>(next(sizeof(PackedColumn)).data());
  Column column{.type = type, .length = header.length, .null_count = header.null_count};
  column.validity = next(header.validity_bytes);
  column.offsets = next(header.offset_bytes);
  column.values = next(static_cast<size_t>(header.value_bytes));
  for (const Field& field : type.fields()) column.children.push_back(unpack_column(field.type, packed, offset));
  return column;
}

LAKEKIT_INLINE Status pack_batch(const Batch& batch, Buffer& out) {
  for (const Column& column : batch.columns) LAKEKIT_CHECK(pack_column(column, out));
  return {};
}

LAKEKIT_INLINE Batch unpack_batch(const Schema& schema, const Buffer& packed, size_t offset) {
  Batch batch{.schema = schema};
  for (const Field& field : schema.fields()) batch.columns.push_back(unpack_column(field.type, packed, offset));
  batch.rows = batch.columns[0].length;
  return batch;
}

}  // namespace lakekit::detail::writing
