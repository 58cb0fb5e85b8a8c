// Printing a column's values, with all that depends on its type worked out once.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/data/column.hpp"

namespace lakekit::detail::output {

/// The end of a string, to be written through a plain pointer. Each function takes the place reached so far, and
/// returns it again, since the string may have moved.
class Page {
 public:
  explicit Page(std::string& text) : text_(text), start_(text.size()), end_(text.data() + text.size()) {}

  char* begin() { return text_.data() + start_; }
  /// Makes sure that `bytes` may be written, and then `slack` more.
  char* room(char* at, size_t bytes = 0) {
    return static_cast<size_t>(end_ - at) >= bytes + slack ? at : grow(at, bytes + slack);
  }
  char* put(char* at, char letter);
  char* put(char* at, std::string_view text);
  /// Cuts the string off at `at`.
  void finish(const char* at) { text_.resize(static_cast<size_t>(at - text_.data())); }

  /// Enough for a scalar with its quotes, and for what a copy of whole blocks writes too much.
  static constexpr size_t slack = 80;
  Status failure;  ///< The first.
  std::string scratch;

 private:
  char* grow(char* at, size_t bytes);

  std::string& text_;
  size_t start_;
  char* end_;
};

/// Prints the rows of a column, which it borrows.
class Printer {
 public:
  explicit Printer(const Column& column);

  char* json(Page& page, char* at, size_t row) const;
  /// As CSV shows it, without quoting; nothing for a null.
  char* cell(Page& page, char* at, size_t row) const;
  /// The same, quoted if it would not read back the same otherwise.
  char* csv(Page& page, char* at, size_t row, char delimiter) const;

  /// Makes it the field `name` of an object, and its `first` or not.
  void set_key(std::string_view name, bool first);
  /// The key, and then `json`.
  char* member(Page& page, char* at, size_t row) const;

 private:
  enum class Kind : uint8_t { null, int32, int64, real, bare, quoted, string, binary, variant, object, array, map };

  static Kind kind_of(const Column& column);
  bool is_null(size_t row) const { return kind_ == Kind::null || column_->is_null(row); }
  bool is_padded(std::string_view text) const;
  char* scalar(char* at, size_t row) const;
  char* json_string(Page& page, char* at, size_t row) const;
  char* json_nested(Page& page, char* at, size_t row) const;
  char* json_entries(Page& page, char* at, size_t row) const;

  const Column* column_;
  Kind kind_;
  const char* readable_end_ = nullptr;  // of the bytes of strings
  std::string key_;                     // with a block of zeros after it
  size_t key_size_ = 0;
  std::vector<Printer> children_;
};

/// Writes any text as a field of CSV.
char* put_csv_field(Page& page, char* at, std::string_view text, char delimiter);

}  // namespace lakekit::detail::output
