// Decoding the values of one page, whatever their encoding.
#pragma once

#include <memory>

#include "lakekit/detail/codec/alp/alp.hpp"
#include "lakekit/detail/codec/integers/delta_packed.hpp"
#include "lakekit/detail/codec/integers/rle.hpp"
#include "lakekit/detail/parquet/read/decode/strings.hpp"
#include "lakekit/detail/parquet/read/file/pages.hpp"

namespace lakekit::detail::pq_read {

inline bool uses_dictionary(pq::Encoding encoding) {
  return encoding == pq::Encoding::rle_dictionary || encoding == pq::Encoding::plain_dictionary;
}

/// Makes `column` an empty one of the leaf's type, keeping its memory if nobody else holds it.
Status clear_values(const Leaf& leaf, Column& column);

/// Gives values in the layout of the leaf's type, without gaps for nulls. Strings stay dictionary indices for as long
/// as all in the column are.
class ValueDecoder {
 public:
  /// Starts a chunk.
  void open(const Leaf& leaf, Workspace& workspace);

  bool has_dictionary() const { return has_dictionary_; }
  /// Copies what it needs from the body of a dictionary page.
  Status set_dictionary(const pq::PageHeader& header, Bytes body);

  /// Starts a page, whose padded bytes it borrows.
  Status start_page(pq::Encoding encoding, Bytes data);
  /// Adds to a column that `clear_values` started.
  Status read(size_t count, Column& out);
  /// Passes `count` values, and adds those whose bit is set in a padded bitmap. Not for booleans.
  Status read_chosen(size_t count, const uint8_t* chosen, Column& out);
  /// Fills an empty column without a copy, if the page lies in `page` and holds them as the column would.
  Result<bool> lend(size_t count, const Buffer& page, Column& out);
  Status skip(size_t count);
  /// Skips in an unfinished page.
  Status skip_plain(size_t count, PageCursor& page);
  /// Has the next `count` PLAIN values of an unfinished page decompressed, or as many as it holds.
  Status reach_plain(size_t count, PageCursor& page) const;

 private:
  enum class Form : uint8_t { nothing, plain, split, delta, alp, indices, strings, bits, bit_runs };

  Result<Form> form_of(pq::Encoding encoding) const;
  Status take_fixed(size_t count);
  Status read_bits(size_t count, Column& out);
  Status read_indices(size_t count, const uint8_t* chosen, Column& out);
  Status read_chosen_strings(size_t count, const uint8_t* chosen, Column& out);
  Status read_strings(size_t count, Column& out);
  Status read_fixed(size_t count, uint8_t* out);
  Status decode_stored(size_t count, uint8_t* out);

  const Leaf* leaf_ = nullptr;
  Workspace* workspace_ = nullptr;
  bool has_dictionary_ = false;
  Column dictionary_;                                // the next chunk refills it, unless a batch still holds it
  std::shared_ptr<const Column> shared_dictionary_;  // for batches of strings

  Form form_ = Form::nothing;
  Bytes data_;
  size_t position_ = 0;  // for the forms whose values have a fixed place
  size_t capacity_ = 0;
  RleDecoder runs_;
  DeltaPackedDecoder deltas_;
  AlpDecoder alp_;
  StringDecoder strings_;
};

}  // namespace lakekit::detail::pq_read
