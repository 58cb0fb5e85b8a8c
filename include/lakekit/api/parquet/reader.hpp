// Reading one Parquet file.
#pragma once

#include <memory>
#include <string_view>

#include "lakekit/api/data/structs.hpp"
#include "lakekit/api/query/scan.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit {
namespace detail::pq_read {
class File;
}

/// How to open a Parquet file.
struct ParquetReadOptions {
  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path.
  Resources resources = {};                    ///< The footer is charged to its memory.
};

/// An open Parquet file. Immutable, cheap to copy and thread-safe.
class ParquetReader {
 public:
  /// Reads the footer of a local path, a `file://` URL or an `s3://` URL.
  static Result<ParquetReader> open(std::string_view path, const ParquetReadOptions& options = {});
  /// Reads the footer of a file that is open already, which the reader keeps. `options.storage` is not used.
  static Result<ParquetReader> open(std::shared_ptr<ReadableFile> file, const ParquetReadOptions& options = {});
  /// Reads the footer of a file in memory, which the reader shares. `Buffer::wrap` lends it memory of your own.
  static Result<ParquetReader> open(Buffer bytes, const ParquetReadOptions& options = {});
  /// The same with a copy of `bytes`, which is charged to the memory budget.
  static Result<ParquetReader> open(Bytes bytes, const ParquetReadOptions& options = {});

  /// The columns.
  const Schema& schema() const;
  /// How many rows there are.
  uint64_t rows() const;
  /// The footer's key-value metadata.
  Properties metadata() const;

  /// The rows, in file order. Checksums are checked as pages are read.
  Result<Scan> scan(const ScanOptions& options = {}) const;
  /// The rows as `LAKEKIT_FIELDS` structs. Unless `options` names columns, only those of the members are read.
  template <class Row>
  Result<std::vector<Row>> read(const ScanOptions& options = {}) const {
    LAKEKIT_TRY(Scan rows, scan_members(schema_of<Row>(), options));
    return read_structs<Row>(rows);
  }

  /// The footer, for the library's own use.
  const std::shared_ptr<const detail::pq_read::File>& file() const { return file_; }

 private:
  explicit ParquetReader(std::shared_ptr<const detail::pq_read::File> file) : file_(std::move(file)) {}
  Result<Scan> scan_members(const Schema& members, ScanOptions options) const;

  std::shared_ptr<const detail::pq_read::File> file_;
};

/// The rows of the Parquet file at `path` as structs, as `ParquetReader::open` and `read` give them.
template <class Row>
Result<std::vector<Row>> read_parquet(std::string_view path, const ScanOptions& options = {}) {
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(path, {.resources = options.resources}));
  return reader.read<Row>(options);
}

/// What each row of `inspect` describes.
enum class ParquetPart : uint8_t {
  file,        ///< The whole file: its size, writer, schema and metadata.
  chunks,      ///< A column of a row group: encodings, sizes, statistics and indexes.
  pages,       ///< A page: its place, encoding, sizes and statistics.
  schema,      ///< A field as it is stored: its physical, logical and converted types, levels and id.
  row_groups,  ///< A row group: its sizes and sorting columns.
};

/// Reads headers and indexes, and no page's body. Bounds that a scan would not trust are null.
Result<Batch> inspect(const ParquetReader& reader, ParquetPart part);

}  // namespace lakekit
