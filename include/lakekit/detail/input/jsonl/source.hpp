// JSON Lines as a stream of batches.
#pragma once

#include <optional>
#include <vector>

#include "lakekit/detail/input/jsonl/shape.hpp"
#include "lakekit/detail/input/text/source.hpp"

namespace lakekit::detail::jsonl {

class Source : public input::TextSource {
 public:
  Source(input::Window window, const InputOptions& options);
  /// For `twin`.
  Source(const Source& original);

  LAKEKIT_INLINE bool is_undecided(size_t column) const final;
  LAKEKIT_INLINE bool fits_double(size_t column) const final;

 protected:
  /// The row that a record stands for, as a JSON object; empty for none. Errors need no place.
  virtual Result<std::string_view> row_of(std::string_view record) { return record; }
  /// A second row of the record that `row_of` was last given; empty for none.
  virtual std::string_view next_row() { return {}; }
  /// Called before each plan. True if what was observed since the last one changes how values are read.
  virtual bool settle() { return false; }
  /// Columns that go last, in this order.
  virtual std::span<const std::string_view> trailing_columns() const { return {}; }

  /// True while columns may be added.
  bool is_observing() const { return !builder_; }

  Shape root_;

 private:
  /// Whether the records are the elements of one array.
  enum class Array : uint8_t { none, open, closed };

  LAKEKIT_INLINE Result<bool> read_layout(std::string_view text, bool last) final;
  LAKEKIT_INLINE void restart() final;
  void forget() final {}
  LAKEKIT_INLINE Result<size_t> observe(std::string_view text, bool last) final;
  LAKEKIT_INLINE Result<bool> plan() final;
  LAKEKIT_INLINE void declare(size_t column, const Type& type) final;
  LAKEKIT_INLINE Result<size_t> convert(std::string_view text, bool last) final;
  LAKEKIT_INLINE const char* start_of(size_t row) const final;
  LAKEKIT_INLINE size_t foresee(std::string_view text) const override;
  LAKEKIT_INLINE std::unique_ptr<TextSource> twin() const final;

  Result<std::string_view> take_record(std::string_view& text, bool last);
  Result<std::string_view> take_value(std::string_view& text, bool last);
  Status start_row(std::string_view record, std::string_view row);
  Status finish_row(std::string_view record);
  Status observe_record(std::string_view record);
  Status append_row(std::string_view record, std::string_view row, ColumnBuilder& builder);
  Status convert_record(std::string_view record, ColumnBuilder& absent);
  size_t most_rows() const;
  void choose_columns();
  void list_absent(ColumnBuilder& absent) const;
  Status finish_batch(ColumnBuilder& absent);

  json::Reader reader_;
  bool one_per_line_ = true;
  bool rewritten_ = false;  // `reader_` is not on the text of the input
  Array array_ = Array::none;
  Survey survey_;
  uint64_t doubt_line_ = 0;
  std::vector<size_t> shown_;  // the child of `root_` for each column of the schema
  std::optional<ColumnBuilder> builder_;
  std::optional<ColumnBuilder>
      trial_;  // takes each row first if rows may be rejected, since a misfit leaves half of one
  std::vector<const char*> row_starts_;
};

}  // namespace lakekit::detail::jsonl
