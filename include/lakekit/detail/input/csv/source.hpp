// CSV and TSV as a stream of batches.
#pragma once

#include <vector>

#include "lakekit/detail/input/csv/column_reader.hpp"
#include "lakekit/detail/input/csv/layout.hpp"
#include "lakekit/detail/input/text/source.hpp"

namespace lakekit::detail::csv {

class Source final : public input::TextSource {
 public:
  Source(input::Window window, const InputOptions& options) : TextSource(std::move(window), options) {
    if (options.backslash_escapes) options_.nulls.emplace_back("\\N");
  }

  /// For `twin`.
  Source(const Source& original)
      : TextSource(original), layout_(original.layout_), columns_(original.columns_), shown_(original.shown_) {}

  bool is_undecided(size_t column) const override {
    return columns_[shown_[column]].evidence.is_empty() && columns_[shown_[column]].reading.inferred;
  }
  bool fits_double(size_t column) const override { return columns_[shown_[column]].evidence.fits_double(); }

 private:
  struct Slot {
    std::string name = {};
    bool unnamed = false;  ///< Left out while it is empty.
    input::Evidence evidence = {};
    input::Reading reading = {};
    uint64_t doubt_line = 0;
    uint64_t text_line = 0;  ///< Of the first value that is only text.
    bool text_says_total = false;
    bool text_fills_row = false;  ///< No column has a number or a date in that row.
  };

  struct Reject {
    std::string_view row;
    Error reason;
  };

  LAKEKIT_INLINE Result<bool> read_layout(std::string_view text, bool last) override;
  LAKEKIT_INLINE void restart() override;
  LAKEKIT_INLINE void forget() override;
  LAKEKIT_INLINE Result<size_t> observe(std::string_view text, bool last) override;
  LAKEKIT_INLINE Result<bool> plan() override;
  void declare(size_t column, const Type& type) override { columns_[shown_[column]].evidence.declared = type; }
  LAKEKIT_INLINE Result<size_t> convert(std::string_view text, bool last) override;
  LAKEKIT_INLINE const char* start_of(size_t row) const override;
  LAKEKIT_INLINE size_t foresee(std::string_view text) const override;
  LAKEKIT_INLINE std::unique_ptr<TextSource> twin() const override;

  Result<size_t> split_rows(std::string_view text, bool last);
  std::string_view row_from(const char* begin) const;
  bool fit_width();
  Status check_line_ends(std::string_view row);
  Error bad_quote(Splitter::Row fault) const;
  Error wrong_width(std::string_view row, size_t width) const;
  Fields fields_of(size_t slot) const;
  bool has_typed_field(size_t row) const;
  void observe_column(Slot& slot, const Fields& fields);
  Status check_stray_rows() const;
  Error misfit(size_t slot, size_t row);
  void remark_on_altered(size_t slot, size_t row);
  Status drop_misfits();
  Status hand_over_rejects();

  FileLayout layout_;
  std::vector<Slot> columns_;
  std::vector<size_t> shown_;  // the slot of each column of the schema
  Splitter splitter_;
  const char* text_ = nullptr;
  size_t rows_ = 0;
  size_t to_skip_ = 0;
  bool converting_ = false;
  bool after_return_ = false;  // the text so far ends in CR, which may be half of a CRLF
  mutable size_t altered_ = 0;
  std::vector<std::string_view> row_texts_;  // only if rows may be rejected
  std::vector<Reject> rejects_;
};

}  // namespace lakekit::detail::csv
