// Decoding journalled rows into a table's columns, which may have been added to, renamed or widened since.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/delta/journal/payload.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::detail::journal {

/// Where the values of one stored field go.
struct Route {
  Type type = {};  // of a nested field: only whether it is a struct or a list
  bool nullable = false;
  std::optional<size_t> target = std::nullopt;  // none if the column was dropped
  std::vector<Route> children = {};
  std::vector<size_t> absent = {};  // the table's fields that no child fills
};

class PayloadReader {
 public:
  PayloadReader(Bytes payload, bool maps_columns) : rest_(payload), maps_columns_(maps_columns) {}

  /// True once the payload has proved too short or malformed. Reads then give zeros.
  bool failed() const { return failed_; }
  bool at_end() const { return rest_.empty(); }

  template <class T>
  T number() {
    const std::string_view stored = take(sizeof(T));
    return failed_ ? T() : load<T>(stored.data());
  }
  std::string_view text() { return take(number<uint32_t>()); }

  /// Reads a list of fields, and matches it to the table's.
  Status route(Route& parent, std::span<const Field> logical, std::span<const Field> physical, int depth) {
    const auto count = number<uint32_t>();
    failed_ |= count == 0 || depth > 2 * max_type_depth || (parent.type.id() == TypeId::list && count != 1);
    std::vector<uint8_t> filled(physical.size());
    for (uint32_t index = 0; index < count && !failed_; ++index) {
      Route& child = parent.children.emplace_back();
      const std::string_view name = text();
      const TypeId id = read_type(child);
      child.target = find_field(physical, name);
      failed_ |= child.target && std::exchange(filled[*child.target], 1) != 0;
      if (failed_) return {};
      if (!child.target && !maps_columns_) {
        return fail(Errc::invalid_argument, "the table has lost its column ", quote(name), "; add it again");
      }
      const Field* field = child.target ? &logical[*child.target] : nullptr;
      if (field && !fits(id, child.type, field->type)) {
        return fail(Errc::invalid_argument, "column ", quote(field->name), " is ", field->type.to_string(),
                    ", which cannot hold every ", base_name(id), "; change its type with alter");
      }
      if (!child.type.is_nested()) continue;
      LAKEKIT_CHECK(field ? route(child, field->type.fields(), physical[*child.target].type.fields(), depth + 1)
                          : route(child, {}, {}, depth + 1));
    }
    for (size_t index = 0; index < filled.size() && !failed_; ++index) {
      if (filled[index]) continue;
      const bool has_default = logical[index].metadata.contains(delta::default_key);
      if (has_default || !logical[index].nullable) {
        return fail(Errc::invalid_argument, "the rows lack the column ", quote(logical[index].name),
                    has_default ? ", whose default only Table can work out"
                                : ", which is NOT NULL; to let it be null, open the Appender with update_table");
      }
      parent.absent.push_back(index);
    }
    return {};
  }

  /// Moves one value to `out`, or passes over it if that is null.
  void value(const Route& field, ColumnBuilder* out) {
    const Layout layout = field.type.layout();
    if (field.nullable && number<uint8_t>() == 0) {
      if (out) out->append_nulls();
    } else if (field.type.is_nested()) {
      for (uint32_t left = layout == Layout::list ? number<uint32_t>() : 1; left > 0 && !failed_; --left) {
        for (const Route& child : field.children) value(child, child.target ? &out->child(*child.target) : nullptr);
      }
      for (const size_t index : field.absent) out->child(index).append_nulls();
      if (out) out->close_nested();
    } else {
      const std::string_view bytes = layout == Layout::bytes ? text() : take(std::max<size_t>(field.type.width(), 1));
      if (out && !failed_) append_scalar(field.type, bytes, *out);
    }
  }

 private:
  std::string_view take(size_t size) {
    failed_ |= size > rest_.size();
    if (failed_) return {};
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return as_text(taken);
  }

  TypeId read_type(Route& field) {
    const auto id = static_cast<TypeId>(number<uint8_t>());
    field.nullable = number<uint8_t>() != 0;
    const auto precision = number<uint8_t>();
    const auto scale = number<uint8_t>();
    const int32_t width = id == TypeId::fixed_binary ? number<int32_t>() : 1;
    failed_ |= id > TypeId::map || width < 1 ||
               (id == TypeId::decimal && (precision < 1 || precision > 38 || scale > precision));
    if (failed_) return id;
    field.type = id == TypeId::decimal        ? Type::decimal(precision, scale)
                 : id == TypeId::fixed_binary ? Type::fixed_binary(width)
                 : id >= TypeId::list         ? Type::list({})
                 : id >= TypeId::variant      ? Type::structure({})
                                              : Type(id);
    return id;
  }

  static bool fits(TypeId id, const Type& from, const Type& to) {
    if (from.is_nested()) return id == to.id();
    if (id == TypeId::fixed_binary) return to.id() == TypeId::binary;
    return id != TypeId::null && widens_to(from, to);
  }

  void append_scalar(const Type& from, std::string_view bytes, ColumnBuilder& out) {
    const Type& to = out.type();
    if (to.layout() == Layout::bytes) return out.append_bytes(bytes);
    if (to.layout() == Layout::bits) return out.append_bool(bytes[0] != 0);
    if (from.layout() == Layout::float32 && to.layout() == Layout::float64) {
      return out.append_number<double>(load<float>(bytes.data()));
    }
    // Little-endian, so every width is a prefix of the widest. A float passes through as its bits.
    Int128 wide = from.layout() <= Layout::int64 && (bytes.back() & 0x80) != 0 ? -1 : 0;
    std::memcpy(static_cast<void*>(&wide), bytes.data(), bytes.size());
    if (to.is_float() && !from.is_float()) {
      const auto real = static_cast<double>(static_cast<int64_t>(wide.low));
      return to.width() == 4 ? out.append_number(static_cast<float>(real)) : out.append_number(real);
    }
    const bool to_ticks = from.id() == TypeId::date && to.id() != TypeId::date;
    if (to_ticks || to.scale() != from.scale()) {
      const auto scaled = checked_multiply(wide, to_ticks ? 86'400'000'000 : power_of_ten(to.scale() - from.scale()));
      failed_ |= !scaled || (to.width() < sizeof wide && !scaled->fits_int64());
      wide = scaled.value_or(0);
    }
    if (to.width() == 1) return out.append_number(static_cast<uint8_t>(wide.low));
    if (to.width() == 2) return out.append_number(static_cast<uint16_t>(wide.low));
    if (to.width() == 4) return out.append_number(static_cast<uint32_t>(wide.low));
    return to.width() == 8 ? out.append_number(wide.low) : out.append_number(wide);
  }

  Bytes rest_;
  bool maps_columns_;
  bool failed_ = false;
};

inline bool GatheredRows::claim(std::string_view app, int64_t number) {
  if (table_.txn_number(app).value_or(-1) >= number) return false;
  for (delta::SetTransaction& earlier : transactions) {
    if (earlier.app_id != app) continue;
    if (earlier.version >= number) return false;
    earlier.version = number;
    return true;
  }
  transactions.push_back({std::string(app), number, delta::to_millis(table_.location.storage->now())});
  return true;
}

LAKEKIT_INLINE Status GatheredRows::add(Bytes payload, uint64_t rows) {
  const delta::Definition& table = *table_.definition;
  PayloadReader reader(payload, table.settings.column_mapping != delta::ColumnMapping::none);
  const std::string_view app = reader.text();
  if (!app.empty() && !claim(app, reader.number<int64_t>())) return {};
  Route root;
  LAKEKIT_CHECK(reader.route(root, table.schema.fields(), table.physical.fields(), 0));
  for (uint64_t row = 0; row < rows && !reader.failed(); ++row) {
    for (const Route& field : root.children)
      reader.value(field, field.target ? &builder.column(*field.target) : nullptr);
  }
  if (reader.failed() || !reader.at_end()) return fail(Errc::corrupt, "a record's checksum is right, but not its rows");
  for (const size_t index : root.absent) builder.column(index).append_nulls(static_cast<size_t>(rows));
  return {};
}

}  // namespace lakekit::detail::journal
