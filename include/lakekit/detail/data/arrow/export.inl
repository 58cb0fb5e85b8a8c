// Batches out through the Arrow C interface.
#pragma once

#include <cerrno>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/arrow.hpp"
#include "lakekit/detail/data/arrow/formats.hpp"
#include "lakekit/detail/data/select.hpp"

namespace lakekit {
namespace detail::arrow {

// The children of an exported node. A consumer may move any of them out, which clears its `release`.
template <class Node>
struct Children {
  std::vector<Node> nodes;
  std::vector<Node*> pointers;

  explicit Children(size_t count) : nodes(count) {
    for (Node& node : nodes) pointers.push_back(&node);
  }
  Children(const Children&) = delete;
  ~Children() {
    for (Node& node : nodes) {
      if (node.release) node.release(&node);
    }
  }
};

struct HeldSchema {
  std::string format;
  std::string name;
  std::string metadata;
  Children<ArrowSchema> children;
};

struct HeldArray {
  Column column;
  std::vector<const void*> buffers;
  Children<ArrowArray> children;
};

struct HeldStream {
  std::unique_ptr<BatchSource> source;
  std::string error;
};

template <class Held, class Node>
void release(Node* node) {
  delete static_cast<Held*>(node->private_data);
  node->release = nullptr;
}

inline std::string format_of(const Type& type) {
  if (type.id() == TypeId::decimal) return concat("d:", type.precision(), ',', type.scale());
  if (type.layout() == Layout::fixed) return concat("w:", type.width());
  const bool zoned = type.id() == TypeId::timestamp;
  const TypeId id = zoned ? TypeId::timestamp_ntz : type.id() == TypeId::variant ? TypeId::structure : type.id();
  const Format* format = formats;
  while (format->id != id || format->unit != type.unit()) ++format;
  return concat(format->text, zoned ? "UTC" : "");
}

inline std::string metadata_of(const Type& type) {
  if (type.id() != TypeId::uuid && type.id() != TypeId::variant) return {};
  std::string out;
  const auto append_count = [&out](size_t count) {
    out.resize(out.size() + 4);
    store(out.data() + out.size() - 4, static_cast<int32_t>(count));
  };
  append_count(1);
  for (const std::string_view text : {extension_key, type.id() == TypeId::uuid ? uuid_extension : variant_extension}) {
    append_count(text.size());
    out += text;
  }
  return out;
}

inline void export_field(const Field& field, ArrowSchema* out) {
  const std::span<const Field> members = field.type.fields();
  auto* held =
      new HeldSchema{format_of(field.type), field.name, metadata_of(field.type), Children<ArrowSchema>(members.size())};
  for (size_t index = 0; index < members.size(); ++index) export_field(members[index], held->children.pointers[index]);
  *out = {.format = held->format.c_str(),
          .name = held->name.c_str(),
          .metadata = held->metadata.empty() ? nullptr : held->metadata.data(),
          .flags = field.nullable ? ARROW_FLAG_NULLABLE : 0,
          .n_children = static_cast<int64_t>(members.size()),
          .children = held->children.pointers.data(),
          .dictionary = nullptr,
          .release = release<HeldSchema>,
          .private_data = held};
}

inline void export_schema(const Schema& schema, ArrowSchema* out) {
  export_field({.type = schema.as_type(), .nullable = false}, out);
}

template <class To>
Status restore_as(Column& column) {
  LAKEKIT_TRY(Buffer converted, Buffer::allocate(uint64_t{column.length} * sizeof(To)));
  for (size_t row = 0; row < column.length; ++row) {
    converted.as<To>()[row] = column.is_null(row) ? To(0) : static_cast<To>(column.values.as<int64_t>()[row]);
  }
  column.values = std::move(converted);
  return {};
}

// Every consumer knows 128-bit decimals, and a stream's schema cannot say "sometimes a dictionary".
inline Result<Column> in_arrow_layout(Column column) {
  if (column.dictionary) return without_dictionaries(column);
  if (column.type.id() == TypeId::decimal && column.type.layout() == Layout::int64) {
    LAKEKIT_CHECK(restore_as<Int128>(column));
  } else if (column.type.id() == TypeId::time && column.type.unit() == TimeUnit::millis) {
    LAKEKIT_CHECK(restore_as<int32_t>(column));
  }
  return column;
}

inline std::vector<const void*> buffers_of(const Column& column) {
  alignas(16) static constexpr int64_t zeros[2] = {};
  const auto never_null = [](const Buffer& buffer) -> const void* {
    return buffer.data() ? static_cast<const void*>(buffer.data()) : zeros;
  };
  const void* validity = column.null_count != 0 ? column.validity.data() : nullptr;
  switch (column.type.layout()) {
    case Layout::none:
      return {};
    case Layout::structure:
      return {validity};
    case Layout::list:
      return {validity, never_null(column.offsets)};
    case Layout::bytes:
      return {validity, never_null(column.offsets), never_null(column.values)};
    default:
      return {validity, never_null(column.values)};
  }
}

inline Status export_column(const Column& column, ArrowArray* out) {
  LAKEKIT_TRY(Column ready, in_arrow_layout(column));
  ready.children.clear();
  std::unique_ptr<HeldArray> held(
      new HeldArray{ready, buffers_of(ready), Children<ArrowArray>(column.children.size())});
  for (size_t index = 0; index < column.children.size(); ++index) {
    LAKEKIT_CHECK(export_column(column.children[index], held->children.pointers[index]));
  }
  *out = {.length = static_cast<int64_t>(column.length),
          .null_count = static_cast<int64_t>(column.null_count),
          .offset = 0,
          .n_buffers = static_cast<int64_t>(held->buffers.size()),
          .n_children = static_cast<int64_t>(column.children.size()),
          .buffers = held->buffers.data(),
          .children = held->children.pointers.data(),
          .dictionary = nullptr,
          .release = release<HeldArray>,
          .private_data = nullptr};
  out->private_data = held.release();
  return {};
}

inline Status export_batch(const Batch& batch, ArrowArray* out) {
  return export_column({.type = batch.schema.as_type(), .length = batch.rows, .children = batch.columns}, out);
}

inline Status export_next(BatchSource& source, ArrowArray* out) {
  LAKEKIT_TRY(const Batch* batch, source.next());
  if (batch) return export_batch(*batch, out);
  *out = {};
  return {};
}

inline HeldStream& held_by(ArrowArrayStream* stream) {
  return *static_cast<HeldStream*>(stream->private_data);
}

inline int stream_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  export_schema(held_by(stream).source->schema(), out);
  return 0;
}

inline int stream_next(ArrowArrayStream* stream, ArrowArray* out) {
  const Status exported = export_next(*held_by(stream).source, out);
  if (exported) return 0;
  held_by(stream).error = exported.error().message();
  return exported.error().code() == Errc::out_of_memory ? ENOMEM : EIO;
}

inline const char* stream_error(ArrowArrayStream* stream) {
  return held_by(stream).error.c_str();
}

}  // namespace detail::arrow

LAKEKIT_INLINE Status to_arrow(const Batch& batch, ArrowSchema* schema, ArrowArray* array) {
  LAKEKIT_CHECK(detail::arrow::export_batch(batch, array));
  detail::arrow::export_schema(batch.schema, schema);
  return {};
}

LAKEKIT_INLINE void to_arrow(std::unique_ptr<BatchSource> source, ArrowArrayStream* stream) {
  using namespace detail::arrow;
  *stream = {.get_schema = stream_schema,
             .get_next = stream_next,
             .get_last_error = stream_error,
             .release = release<HeldStream>,
             .private_data = new HeldStream{std::move(source), {}}};
}

}  // namespace lakekit
