// Writing a Parquet file.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/structs.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit {

/// How the values of a column are stored.
enum class ParquetEncoding : uint8_t {
  automatic,                ///< Chosen from the data among plain, dictionary and delta_binary_packed.
  plain,                    ///< Any type.
  dictionary,               ///< Any type but boolean. Falls back to plain when the dictionary is full.
  rle,                      ///< Booleans.
  delta_binary_packed,      ///< Types stored as INT32 or INT64.
  delta_length_byte_array,  ///< Strings and binaries.
  delta_byte_array,         ///< Strings and binaries, of fixed length too.
  byte_stream_split,        ///< Any type of fixed width. Many engines read it only on floats.
  alp,                      ///< Floats and doubles. Ask for it with `use_alp`. Few engines read it yet.
};

/// How to write a Parquet file. A leaf column is named by its path in the schema: `a.b`, `tags.element`,
/// `prices.key_value.value`. The name of a nested column stands for all the leaves below it.
struct ParquetWriteOptions {
#if LAKEKIT_WITH_ZSTD
  Compression compression = Compression::zstd;
#else
  Compression compression = Compression::snappy;
#endif
  int compression_level = 0;                              ///< 0: the codec's default; for zstd, chosen by column.
  size_t row_group_rows = 1 << 20;                        ///< A row group ends at this many rows,
  size_t row_group_bytes = 64 << 20;                      ///< or at about this size; less under a memory limit.
  size_t page_rows = 32768;                               ///< A page ends at this many rows,
  size_t page_bytes = 256 << 10;                          ///< or at about this size before compression.
  bool data_page_v2 = false;                              ///< Some engines read only version 1.
  bool statistics = true;                                 ///< Bounds and null counts for each column of a row group.
  bool page_index = true;                                 ///< The same for each page, and where each page starts.
  bool int96_timestamps = false;                          ///< The deprecated form, for old Hive and Impala.
  std::vector<std::string> bloom_filters = {};            ///< Columns that get a Bloom filter.
  double bloom_false_positives = 0.01;                    ///< The share of absent values that a filter lets through.
  std::map<std::string, ParquetEncoding> encodings = {};  ///< By column; the others are `automatic`.
  Properties metadata = {};                               ///< Key-value pairs for the footer.
  std::shared_ptr<Storage> storage = nullptr;             ///< Null: chosen by the path.
  Resources resources = {};
  Status (*alp_encoder)(Bytes, size_t, Buffer&) = nullptr;  ///< Set by `use_alp`.
};

/// Has a column of floats or doubles stored in the ALP encoding, which suits numbers of a few decimal digits.
/// Only a program that calls this links the encoder.
void use_alp(ParquetWriteOptions& options, const std::string& column);

/// What a written file holds in one leaf column.
struct ParquetColumnSummary {
  std::vector<std::string> path = {};  ///< Field names, from the top of the schema down.
  bool repeated = false;               ///< It lies in a list or a map.
  Value min = {};                      ///< Exact, NaN aside. A null if there is no value, or the type has no order.
  Value max = {};                      ///< As `min`.
  uint64_t null_count = 0;             ///< Null here or at any level above.
  uint64_t nan_count = 0;
};

/// What a written file holds.
struct ParquetFileSummary {
  uint64_t rows = 0;
  uint64_t bytes = 0;
  std::vector<ParquetColumnSummary> columns = {};  ///< One for each leaf, in schema order.
};

/// Writes batches to one Parquet file, holding about a row group in memory. Use it from one thread at a time.
/// After a failure, every later call fails too.
class ParquetWriter {
 public:
  /// Takes the file's bytes, in order, on the caller's thread.
  using Sink = std::function<Status(Bytes)>;

  /// A file at a path or URL. It appears, whole and durable, when `finish` succeeds, and replaces any older one.
  static Result<ParquetWriter> create(std::string_view path, Schema schema, ParquetWriteOptions options = {});
  /// A file that goes to `sink`: a pipe, a socket or memory.
  static Result<ParquetWriter> create(Sink sink, Schema schema, ParquetWriteOptions options = {});

  ParquetWriter(ParquetWriter&& other) noexcept;
  ParquetWriter& operator=(ParquetWriter&& other) noexcept;
  /// Abandons a file that was not finished.
  ~ParquetWriter();

  /// Adds rows. Columns are matched by position, and must have the schema's types.
  Status write(const Batch& batch);
  /// Adds the rest of a stream. The schema is fixed, so `Errc::widened` is a failure here.
  Status write(BatchSource& source);
  /// Adds `LAKEKIT_FIELDS` structs.
  template <StructRange Rows>
  Status write(const Rows& rows) {
    StructSource<detail::mapping::RowOf<Rows>> source(rows);
    return write(source);
  }
  /// Writes out the rows that are held, so that the next row starts a row group.
  Status end_row_group();
  /// About how large the file would be if it were finished now.
  uint64_t size_estimate() const;
  /// Writes the footer. Nothing can be added afterwards.
  Result<ParquetFileSummary> finish();

 private:
  struct State;
  explicit ParquetWriter(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

/// Writes the rest of a stream as a Parquet file, as `ParquetWriter::create`, `write` and `finish` do.
Result<ParquetFileSummary> write_parquet(std::string_view path, BatchSource& rows,
                                         const ParquetWriteOptions& options = {});

/// The same for `LAKEKIT_FIELDS` structs.
template <StructRange Rows>
Result<ParquetFileSummary> write_parquet(std::string_view path, const Rows& rows,
                                         const ParquetWriteOptions& options = {}) {
  StructSource<detail::mapping::RowOf<Rows>> source(rows);
  return write_parquet(path, source, options);
}

}  // namespace lakekit
