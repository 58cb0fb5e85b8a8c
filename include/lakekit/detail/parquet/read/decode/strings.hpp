// The three encodings of byte arrays.
#pragma once

#include "lakekit/api/data/column.hpp"
#include "lakekit/detail/codec/integers/delta_packed.hpp"
#include "lakekit/detail/parquet/read/file/pages.hpp"

namespace lakekit::detail::pq_read {

inline Error values_cut_short() {
  return fail(Errc::corrupt, "the page ends before its values do");
}

/// Empties a column of strings, keeping its memory if nobody else holds it.
Status clear_strings(Column& column);

/// Adds the dictionary's entries at `indices`, which have been checked, to a plain column.
Status append_entries(const Column& dictionary, const uint32_t* indices, size_t count, Column& out,
                      Allowance& allowance);

/// Decodes a piece at a time, from padded bytes that it borrows. It uses the workspace's `numbers`.
class StringDecoder {
 public:
  /// `encoding` is PLAIN, DELTA_LENGTH_BYTE_ARRAY or DELTA_BYTE_ARRAY.
  Status open(pq::Encoding encoding, Bytes data);
  /// Adds to a plain column.
  Status read(size_t count, Column& out, Workspace& workspace);
  /// Passes `count` PLAIN values, and adds those whose bit is set.
  Status read_chosen(size_t count, const uint8_t* chosen, Column& out, Workspace& workspace);
  /// Fills an empty column from DELTA_LENGTH_BYTE_ARRAY values, sharing the memory of `page`, in which they lie.
  Status lend(size_t count, const Buffer& page, Column& out);
  Status skip(size_t count, Buffer& scratch);
  /// Skips PLAIN values, as far as their lengths lie before `ready`. Returns how many are left to skip.
  Result<size_t> skip_plain(size_t count, const uint8_t* ready);

  pq::Encoding encoding() const { return encoding_; }
  /// The next byte that it will read.
  const uint8_t* position() const { return at_; }

 private:
  Status read_plain(size_t count, int32_t* ends, Buffer& bytes);
  Status read_lengths(size_t count, int32_t* ends, Buffer& bytes);
  Status read_prefixed(size_t count, int32_t* ends, Buffer& bytes, Workspace& workspace);
  Result<size_t> take_lengths(int32_t* lengths, size_t count);
  Status skip_prefixed(size_t count, const int32_t* lengths, int32_t* prefixes, const uint8_t* suffixes);

  pq::Encoding encoding_ = pq::Encoding::plain;
  const uint8_t* at_ = nullptr;
  const uint8_t* end_ = nullptr;
  size_t usual_size_ = 0;  // of the PLAIN values that were read last
  DeltaPackedDecoder lengths_;
  DeltaPackedDecoder prefixes_;
  Buffer previous_;
};

}  // namespace lakekit::detail::pq_read
