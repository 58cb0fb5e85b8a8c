// Values as JSON and as fields of CSV.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/variant/variant.hpp"
#include "lakekit/detail/output/printer.hpp"

namespace lakekit::detail::output {

/// Text is copied and checked this much at a time. Compilers make vector code of a loop over a local array.
using Block = std::array<uint8_t, 16>;

inline constexpr uint64_t beyond_ascii = 0x8080808080808080;

/// Copies `text` in whole blocks, so both sides need a block to spare. Returns the OR of `flags_of` each byte, spread
/// over the bytes of a word.
template <class Flags>
uint64_t copy_and_check(std::string_view text, char* to, Flags flags_of) {
  static constexpr uint64_t masks[] = {~uint64_t{0}, ~uint64_t{0}, 0, 0};
  Block found = {};
  size_t at = 0;
  do {
    const auto block = load<Block>(text.data() + at);
    store(to + at, block);
    const size_t spare = sizeof(Block) - std::min(text.size() - at, sizeof(Block));
    const auto inside = load<Block>(reinterpret_cast<const uint8_t*>(masks) + spare);
    for (size_t index = 0; index < sizeof(Block); ++index) found[index] |= flags_of(block[index]) & inside[index];
    at += sizeof(Block);
  } while (at < text.size());
  return load<uint64_t>(found.data()) | load<uint64_t>(found.data() + 8);
}

inline uint8_t needs_csv_quotes(uint8_t byte, char delimiter) {
  return (byte == static_cast<uint8_t>(delimiter)) | (byte == '"') | (byte < ' ');
}

inline bool has_loose_ends(std::string_view text) {
  return text.empty() || text.front() == ' ' || text.back() == ' ';
}

LAKEKIT_INLINE char* Page::grow(char* at, size_t bytes) {
  // A string is zeroed as it grows, so it grows by no more than stays in the cache.
  constexpr size_t longest_step = 8 << 10;
  const auto used = static_cast<size_t>(at - text_.data());
  text_.resize(used + bytes + std::min(used - start_, longest_step));
  end_ = text_.data() + text_.size();
  return text_.data() + used;
}

LAKEKIT_INLINE char* Page::put(char* at, char letter) {
  at = room(at);
  *at = letter;
  return at + 1;
}

LAKEKIT_INLINE char* Page::put(char* at, std::string_view text) {
  return std::copy(text.begin(), text.end(), room(at, text.size()));
}

LAKEKIT_INLINE char* put_csv_field(Page& page, char* at, std::string_view text, char delimiter) {
  const auto is_special = [delimiter](uint8_t byte) { return needs_csv_quotes(byte, delimiter) != 0; };
  if (!has_loose_ends(text) && std::none_of(text.begin(), text.end(), is_special)) return page.put(at, text);
  at = page.put(at, '"');
  for (size_t quote = 0; (quote = text.find('"')) != text.npos; text.remove_prefix(quote + 1)) {
    at = page.put(page.put(at, text.substr(0, quote + 1)), '"');
  }
  return page.put(page.put(at, text), '"');
}

LAKEKIT_INLINE Printer::Kind Printer::kind_of(const Column& column) {
  const Type& type = column.type;
  switch (type.id()) {
    case TypeId::null:
      return Kind::null;
    case TypeId::int32:
      return Kind::int32;
    case TypeId::int64:
      return Kind::int64;
    case TypeId::string:
      return Kind::string;
    case TypeId::variant:
      return Kind::variant;
    case TypeId::structure:
      return Kind::object;
    case TypeId::list:
      return Kind::array;
    case TypeId::map:
      return column.children[0].children[0].type.id() == TypeId::string ? Kind::map : Kind::array;
    default:
      if (type.is_float()) return Kind::real;
      if (type.is_integer() || type.id() == TypeId::boolean) return Kind::bare;
      return has_short_text(type) ? Kind::quoted : Kind::binary;
  }
}

LAKEKIT_INLINE Printer::Printer(const Column& column) : column_(&column), kind_(kind_of(column)) {
  if (kind_ == Kind::string) {
    const Buffer& bytes = column.dictionary ? column.dictionary->values : column.values;
    readable_end_ = bytes.as<char>() + bytes.size() + (bytes.padded() ? Buffer::padding : 0);
  }
  if (kind_ < Kind::object) return;
  for (const Column& child : kind_ == Kind::map ? column.children[0].children : column.children) {
    children_.emplace_back(child);
  }
  for (size_t index = 0; kind_ == Kind::object && index < children_.size(); ++index) {
    children_[index].set_key(column.type.fields()[index].name, index == 0);
  }
}

LAKEKIT_INLINE void Printer::set_key(std::string_view name, bool first) {
  key_ = first ? "" : ",";
  json::append_string(key_, name);
  key_ += ':';
  key_size_ = key_.size();
  key_.append(sizeof(Block), '\0');
}

LAKEKIT_INLINE bool Printer::is_padded(std::string_view text) const {
  return static_cast<size_t>(readable_end_ - text.data()) >= text.size() + sizeof(Block);
}

LAKEKIT_INLINE char* Printer::scalar(char* at, size_t row) const {
  if (kind_ == Kind::int64) return write_integer(at, column_->values.as<int64_t>()[row]);
  if (kind_ == Kind::int32) return write_integer(at, column_->values.as<int32_t>()[row]);
  return write_scalar(at, *column_, row);
}

LAKEKIT_INLINE char* Printer::json_string(Page& page, char* at, size_t row) const {
  const std::string_view text = column_->bytes_at(row);
  if (is_padded(text)) {
    at = page.room(at, text.size());
    const uint64_t flags = copy_and_check(text, at + 1, [](uint8_t byte) {
      return static_cast<uint8_t>((byte & 0x80) | (byte == '"') | (byte == '\\') | (byte < ' '));
    });
    if (flags == 0 || ((flags & ~beyond_ascii) == 0 && is_utf8(text))) {
      at[0] = at[text.size() + 1] = '"';
      return at + text.size() + 2;
    }
  }
  page.scratch.clear();
  json::append_string(page.scratch, text);
  return page.put(at, page.scratch);
}

/// An array, or a map as an object.
LAKEKIT_INLINE char* Printer::json_entries(Page& page, char* at, size_t row) const {
  const auto* const bounds = column_->offsets.as<uint32_t>() + row;
  const size_t first = bounds[0], end = bounds[1];
  const Printer& values = children_.back();
  *at++ = kind_ == Kind::map ? '{' : '[';
  const bool integers = kind_ == Kind::array && (values.kind_ == Kind::int32 || values.kind_ == Kind::int64);
  size_t entry = first;
  for (; integers && values.column_->null_count == 0 && entry < end; ++entry) {
    at = values.scalar(page.room(at), entry);
    *at++ = ',';
  }
  for (; entry < end; ++entry) {
    if (kind_ == Kind::map) {
      const Printer& keys = children_[0];
      at = page.put(keys.is_null(entry) ? page.put(at, "\"null\"") : keys.json(page, at, entry), ':');
    }
    at = page.put(values.json(page, at, entry), ',');
  }
  at -= first != end;  // the last comma
  *at = kind_ == Kind::map ? '}' : ']';
  return at + 1;
}

LAKEKIT_INLINE char* Printer::json_nested(Page& page, char* at, size_t row) const {
  if (kind_ == Kind::object) {
    *at++ = '{';
    for (const Printer& field : children_) at = field.member(page, at, row);
    return page.put(at, '}');
  }
  if (kind_ != Kind::variant) return json_entries(page, at, row);
  page.scratch.clear();
  const std::vector<Column>& parts = column_->children;
  Status printed = variant::append_json(page.scratch, parts[0].bytes_at(row), parts[1].bytes_at(row));
  if (page.failure) page.failure = std::move(printed);
  return page.put(at, page.scratch);
}

LAKEKIT_INLINE char* Printer::json(Page& page, char* at, size_t row) const {
  at = page.room(at);
  if (is_null(row)) return std::copy_n("null", 4, at);
  if (kind_ == Kind::string) return json_string(page, at, row);
  if (kind_ >= Kind::variant) return json_nested(page, at, row);
  if (kind_ <= Kind::bare) {
    char* const end = scalar(at, row);
    if (kind_ != Kind::real || is_digit(end[-1])) return end;
  }
  *at = '"';
  return page.put(cell(page, at + 1, row), '"');
}

LAKEKIT_INLINE char* Printer::member(Page& page, char* at, size_t row) const {
  at = page.room(at, key_size_);
  for (size_t done = 0; done < key_size_; done += sizeof(Block)) store(at + done, load<Block>(key_.data() + done));
  return json(page, at + key_size_, row);
}

LAKEKIT_INLINE char* Printer::cell(Page& page, char* at, size_t row) const {
  if (is_null(row)) return at;
  if (kind_ <= Kind::quoted) return scalar(page.room(at), row);
  if (kind_ == Kind::string) return page.put(at, column_->bytes_at(row));
  if (kind_ != Kind::binary) return json(page, at, row);
  page.scratch.clear();
  append_base64(page.scratch, as_bytes(column_->bytes_at(row)));
  return page.put(at, page.scratch);
}

LAKEKIT_INLINE char* Printer::csv(Page& page, char* at, size_t row, char delimiter) const {
  if (is_null(row)) return at;
  if (kind_ <= Kind::quoted) return scalar(page.room(at), row);
  if (kind_ != Kind::string) {
    // Printed in place, and then again with quotes.
    const ptrdiff_t start = at - page.begin();
    char* const end = cell(page, at, row);
    page.scratch.assign(page.begin() + start, end);
    return put_csv_field(page, page.begin() + start, page.scratch, delimiter);
  }
  const std::string_view text = column_->bytes_at(row);
  if (is_padded(text) && !has_loose_ends(text)) {
    at = page.room(at, text.size());
    const auto flags_of = [delimiter](uint8_t byte) { return needs_csv_quotes(byte, delimiter); };
    if (copy_and_check(text, at, flags_of) == 0) return at + text.size();
  }
  return put_csv_field(page, at, text, delimiter);
}

}  // namespace lakekit::detail::output
