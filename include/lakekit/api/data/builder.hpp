// Building columns and batches a value at a time.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lakekit/api/data/batch.hpp"

namespace lakekit {

/// Builds a column, on one thread at a time. The appends copy what they are given, and do not report failure: the first
/// one is kept for `finish`.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Type type);

  /// The type being built.
  const Type& type() const { return type_; }
  /// Rows so far.
  size_t size() const { return length_; }
  /// Bytes so far, children included.
  size_t byte_size() const;

  /// Adds nulls. The fields of a struct get their rows too.
  void append_nulls(size_t count = 1);

  /// Adds a number. `T` is exactly the C++ type of the layout.
  template <class T>
  void append_number(T number) {
    if (uint8_t* slot = values_.extend(sizeof(T), status_)) {
      detail::store(slot, number);
      end_row();
    }
  }
  /// Adds a boolean.
  void append_bool(bool value);
  /// Adds a string or binary, or a fixed binary or UUID of the right width.
  void append_bytes(std::string_view bytes);
  /// Adds a value of the builder's type, or a null.
  void append_value(const Value& value);
  /// Adds `count` rows from `start` of a column of the same type.
  void append_rows(const Column& column, size_t start, size_t count);

  /// The builder for `type().fields()[index]`.
  ColumnBuilder& child(size_t index) { return children_[index]; }
  /// Adds a struct made of each child's latest row, or a list of the child's rows since the last list.
  void close_nested();

  /// Hands over the column and starts again. The memory is reused once the column is dropped.
  Result<Column> finish();

 private:
  friend class BatchBuilder;

  /// A buffer with a write position, so that most appends are a compare and a store.
  struct Growing {
    Buffer buffer;
    size_t used = 0;
    size_t room = 0;

    uint8_t* extend(size_t bytes, Status& status) {
      if (bytes >= room - used && !grow(bytes, status)) return nullptr;
      used += bytes;
      return buffer.data() + used - bytes;
    }
    bool grow(size_t bytes, Status& status);
    Buffer take();
  };

  Status finish_into(Column& column);
  void refuse(const Type& given);
  void end_row() {
    if (null_count_ != 0) mark_rows(1, true);
    ++length_;
  }
  uint8_t* extend_bitmap(Growing& bitmap, size_t bits);
  void mark_rows(size_t count, bool valid);
  void append_offset(size_t end, size_t repeats = 1);
  void append_blanks(size_t count);
  void append_integer(Int128 number);
  void append_decoded(const Column& column, size_t start, size_t count);
  void append_validity(const Column& column, size_t start, size_t count);
  void append_offsets(const int32_t* offsets, size_t count, size_t base);

  Type type_;
  size_t length_ = 0;
  size_t null_count_ = 0;
  Growing validity_;
  Growing offsets_;
  Growing values_;
  std::vector<ColumnBuilder> children_;
  Status status_;
};

/// Builds a batch, on one thread at a time: append to every column, then `finish`.
class BatchBuilder {
 public:
  explicit BatchBuilder(Schema schema);

  /// The schema being built.
  const Schema& schema() const { return schema_; }
  /// The builder of one column.
  ColumnBuilder& column(size_t index) { return columns_[index]; }
  /// Rows so far.
  size_t size() const { return columns_.empty() ? bare_rows_ : columns_[0].size(); }
  /// Bytes so far.
  size_t byte_size() const;

  /// Adds one row, with a value for each column.
  void append_row(std::span<const Value> values);
  /// Adds `count` rows from `start` of a batch with the same types.
  void append_rows(const Batch& batch, size_t start, size_t count);

  /// Hands over the batch and starts again. Columns of unequal length are an error.
  Result<Batch> finish();
  /// The same, into a batch that is used again and again. Once its buffers are dropped, nothing is allocated.
  Status finish_into(Batch& batch);

 private:
  Schema schema_;
  std::vector<ColumnBuilder> columns_;
  size_t bare_rows_ = 0;  // the count when there is no column to ask
};

}  // namespace lakekit
