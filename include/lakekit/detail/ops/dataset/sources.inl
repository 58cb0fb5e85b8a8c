// Tables as inputs, and inputs as a dataset.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/sources.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/core/pattern.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/input/input.hpp"
#include "lakekit/detail/parquet/read/scan/file_scan.hpp"

namespace lakekit {
namespace detail::dataset {

inline Result<std::unique_ptr<input::Input>> open_table_input(const std::string& path, const InputOptions& options) {
  LAKEKIT_TRY(const std::shared_ptr<Dataset> table,
              open_dataset(path, {.storage = options.storage, .resources = options.resources}));
  return input::open_scanned([table, resources = options.resources] { return table->scan({.resources = resources}); },
                             options);
}

/// Parquet files, with the columns that their folders give; or the rows of other inputs, in a scratch file.
class FileDataset final : public Dataset {
 public:
  /// `schema` ends with the listing's columns. `copy` may be null.
  FileDataset(input::Listing listing, Schema schema, std::shared_ptr<Storage> storage,
              std::shared_ptr<ReadableFile> copy)
      : listing_(std::make_shared<input::Listing>(std::move(listing))),
        schema_(std::move(schema)),
        storage_(std::move(storage)),
        copy_(std::move(copy)) {}

  const Schema& schema() const override { return schema_; }
  Version version() const override { return 0; }
  Properties properties() const override { return {}; }
  Properties details() const override { return {{"format", "files"}}; }

  std::vector<std::string> partition_columns() const override {
    std::vector<std::string> names;
    for (const Field& column : listing_->columns) names.push_back(column.name);
    return names;
  }

  Result<std::vector<DataFile>> files() const override {
    std::vector<DataFile> files;
    for (const input::Listed& entry : listing_->entries) {
      files.push_back({.path = entry.path,
                       .size = entry.info.size,
                       .partition_values = constants_of(*listing_, entry),
                       .modified = entry.info.modified});
    }
    return files;
  }

  Result<Scan> scan(const ScanOptions& options) const override { return scan_files(file_scan(), options); }
  Result<uint64_t> count(const ScanOptions& options) const override { return count_files(file_scan(), options); }

 private:
  static std::vector<Value> constants_of(const input::Listing& listing, const input::Listed& entry) {
    std::vector<Value> values;
    for (size_t column = 0; column < listing.columns.size(); ++column) {
      values.push_back(entry.in_folders[column].value_or(Value::null(listing.columns[column].type)));
    }
    return values;
  }

  FileScan file_scan() const {
    FileScan files{.schema = schema_, .metrics = {.files_total = copy_ ? 1 : listing_->entries.size()}};
    if (copy_) {
      files.next_file = each_file({{.file = copy_}});
      return files;
    }
    for (size_t column = schema_.size() - listing_->columns.size(); column < schema_.size(); ++column) {
      files.constant_columns.push_back(column);
    }
    files.next_file = [listing = listing_, storage = storage_,
                       next = size_t{0}]() mutable -> Result<std::optional<ScanFile>> {
      if (next == listing->entries.size()) return std::nullopt;
      const input::Listed& entry = listing->entries[next++];
      LAKEKIT_TRY(const Location place, open_storage(entry.path, storage));
      LAKEKIT_TRY(auto file, place.storage->open(place.path));
      return ScanFile{.constants = constants_of(*listing, entry), .file = std::move(file)};
    };
    return files;
  }

  std::shared_ptr<const input::Listing> listing_;
  Schema schema_;
  std::shared_ptr<Storage> storage_;
  std::shared_ptr<ReadableFile> copy_;
};

/// The schema of Parquet files that can be scanned where they lie; null for other inputs.
inline Result<std::optional<Schema>> schema_in_place(const input::Listing& listing, const InputOptions& options) {
  const auto is_parquet = [](const input::Listed& entry) {
    return !entry.is_table && input::format_by_name(entry.path) == InputFormat::parquet;
  };
  const auto in_folders = [&](const Field& field) { return find_field(listing.columns, field.name).has_value(); };
  if (!std::all_of(listing.entries.begin(), listing.entries.end(), is_parquet) || options.schema ||
      !std::all_of(options.types.fields().begin(), options.types.fields().end(), in_folders)) {
    return std::nullopt;
  }
  LAKEKIT_TRY(const auto files,
              input::open_listed({listing.entries}, {.storage = options.storage, .resources = options.resources}, {}));
  std::vector<Field> fields(files->schema().fields().begin(), files->schema().fields().end());
  if (std::any_of(fields.begin(), fields.end(), in_folders)) return std::nullopt;
  fields.insert(fields.end(), listing.columns.begin(), listing.columns.end());
  return Schema(std::move(fields));
}

inline Result<std::shared_ptr<ReadableFile>> copy_rows(BatchSource& rows, const InputOptions& options,
                                                       uint64_t most_rows) {
  LAKEKIT_TRY(const std::shared_ptr<SpillFile> copy, input::create_scratch(options));
  LAKEKIT_TRY(ParquetWriter writer,
              ParquetWriter::create([&copy](Bytes bytes) { return copy->append(bytes); }, rows.schema(),
                                    {.compression = Compression::snappy, .resources = options.resources}));
  for (uint64_t count = 0; count < most_rows;) {
    LAKEKIT_TRY(const Batch* batch, rows.next());
    if (!batch) break;
    LAKEKIT_CHECK(writer.write(*batch));
    count += batch->rows;
  }
  LAKEKIT_CHECK(writer.finish());
  return copy;
}

/// True for what only `open_dataset` can speak of: a table, a Parquet file, or nothing at all.
inline Result<bool> is_one_dataset(const input::Listing& listing, const std::string& path,
                                   const InputOptions& options) {
  const input::Listed& entry = listing.entries[0];
  if (listing.entries.size() > 1 || (entry.is_table ? has_wildcard(path) : entry.path != path)) return false;
  if (entry.is_table || entry.info.name.empty()) return true;
  LAKEKIT_TRY(const input::InputFile file, input::InputFile::open(path, options));
  return (options.format == InputFormat::detect ? input::format_of(file) : options.format) == InputFormat::parquet;
}

}  // namespace detail::dataset

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_sources(std::span<const std::string> paths,
                                                                 const InputOptions& options) {
  return detail::input::open_all(paths, options, {.table = detail::dataset::open_table_input});
}

LAKEKIT_INLINE Result<std::unique_ptr<Dataset>> open_sources_as_dataset(std::span<const std::string> paths,
                                                                        const SourceOptions& options) {
  using namespace detail;
  InputOptions reading = options.input;
  reading.storage = options.dataset.storage;
  reading.resources = options.dataset.resources;
  const BudgetScope budget(reading.resources.memory);
  Status as_it_is;
  if (paths.size() == 1 && reading.types.size() == 0 && (reading.storage || !is_local_stream(paths[0]))) {
    Result<std::unique_ptr<Dataset>> one = open_dataset(paths[0], options.dataset);
    if (one) return one;
    as_it_is = std::move(one).error();
  }
  LAKEKIT_TRY(input::Listing listing, input::list_inputs(paths, reading));
  if (!as_it_is) {
    LAKEKIT_TRY(const bool is_one, dataset::is_one_dataset(listing, paths[0], reading));
    if (is_one) return as_it_is.error();
  }
  const AsOf& as_of = options.dataset.as_of;
  if (as_of.version || as_of.timestamp || !as_of.savepoint.empty() || options.dataset.read_optimized) {
    return fail(Errc::invalid_argument, paths[0], ": only a table by itself has versions and views");
  }
  LAKEKIT_TRY(std::optional<Schema> schema, dataset::schema_in_place(listing, reading));
  if (schema)
    return std::make_unique<dataset::FileDataset>(std::move(listing), *std::move(schema), reading.storage, nullptr);
  LAKEKIT_TRY(const auto rows, input::open_listed(listing, reading, {.table = dataset::open_table_input}));
  while (true) {
    auto copy = dataset::copy_rows(*rows, reading, options.most_rows.value_or(UINT64_MAX));
    if (copy)
      return std::make_unique<dataset::FileDataset>(std::move(listing), rows->schema(), nullptr, *std::move(copy));
    if (copy.error().code() != Errc::widened) return copy.error();
  }
}

}  // namespace lakekit
