// Telling formats apart, and opening inputs.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/input/csv/source.hpp"
#include "lakekit/detail/input/input.hpp"
#include "lakekit/detail/input/jsonl/source.hpp"
#include "lakekit/detail/parquet/read/file/spark_calendar.hpp"

namespace lakekit {
namespace detail::input {

/// What ties a field to its table: its physical name, and the rules that fill and check it.
inline Field detached(Field field) {
  if (std::erase_if(field.metadata, [](const auto& entry) { return entry.first.starts_with("delta."); }))
    field.id.reset();
  if (!field.type.is_nested() || field.type.id() == TypeId::variant) return field;
  std::vector<Field> inner;
  for (const Field& child : field.type.fields()) inner.push_back(detached(child));
  field.type = field.type.with_fields(std::move(inner));
  return field;
}

/// A Parquet file or a table.
class ScannedInput final : public Input {
 public:
  explicit ScannedInput(std::function<Result<Scan>()> start) : start_(std::move(start)) {}

  Status start(const InputOptions& options) {
    LAKEKIT_TRY(scan_, start_());
    std::vector<Field> fields;
    for (const Field& field : scan_->schema().fields()) {
      fields.push_back(detached(field));
      fields.back().name = target_of(options, field.name).name;
    }
    batch_.schema = std::move(fields);
    return {};
  }

  const Schema& schema() const override { return batch_.schema; }

  Result<const Batch*> next() override {
    if (!scan_) {
      LAKEKIT_TRY(scan_, start_());
    }
    batch_.columns.clear();  // so that the scan can reuse their memory
    LAKEKIT_TRY(const Batch* batch, scan_->next());
    if (!batch) return nullptr;
    batch_.columns = batch->columns;
    batch_.rows = batch->rows;
    return &batch_;
  }

  std::string place_of(size_t row) const override { return scan_ ? scan_->place_of(row) : ""; }

  Status rewind() override {
    scan_.reset();
    batch_.columns.clear();
    return {};
  }

 private:
  std::function<Result<Scan>()> start_;
  std::optional<Scan> scan_;
  Batch batch_;
};

LAKEKIT_INLINE Result<std::unique_ptr<Input>> open_scanned(std::function<Result<Scan>()> start,
                                                           const InputOptions& options) {
  auto input = std::make_unique<ScannedInput>(std::move(start));
  LAKEKIT_CHECK(input->start(options));
  return input;
}

inline Result<std::unique_ptr<Input>> open_parquet(InputFile opened, const InputOptions& options) {
  if (opened.is_compressed())
    return fail(Errc::unsupported, opened.name(), " is Parquet inside gzip or zstd; unpack it");
  if (opened.is_pipe() && !opened.head().starts_with("PAR1"))
    return fail(Errc::invalid_data, opened.name(), " is not Parquet");
  const auto start = [file = std::make_shared<InputFile>(std::move(opened)), resources = options.resources,
                      on_metadata = options.on_metadata]() mutable -> Result<Scan> {
    LAKEKIT_TRY(std::shared_ptr<ReadableFile> bytes, file->whole());
    LAKEKIT_CHECK(file->rewind());  // so that only the scan keeps it open
    LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(std::move(bytes), {.resources = resources}));
    if (const auto tell = std::exchange(on_metadata, nullptr)) {
      Properties metadata = reader.metadata();
      std::erase_if(metadata, [](const auto& entry) { return pq_read::is_calendar_key(entry.first); });
      tell(std::move(metadata));
    }
    return reader.scan({.resources = resources});
  };
  return open_scanned(start, options);
}

/// An input, and then the columns that only the names of its folders give.
class WithFolderColumns final : public Input {
 public:
  WithFolderColumns(std::unique_ptr<Input> input, std::vector<Field> columns, std::vector<Value> values)
      : input_(std::move(input)), columns_(std::move(columns)), values_(std::move(values)) {
    follow_schema();
  }

  const Schema& schema() const override { return batch_.schema; }
  std::string place_of(size_t row) const override { return input_->place_of(row); }
  bool is_undecided(size_t column) const override { return is_own(column) && input_->is_undecided(column); }
  bool fits_double(size_t column) const override { return is_own(column) && input_->fits_double(column); }

  Result<const Batch*> next() override {
    batch_.columns.clear();
    const Result<const Batch*> batch = input_->next();
    if (!batch) {
      follow_schema();
      return batch.error();
    }
    if (!*batch) return nullptr;
    batch_.columns = (*batch)->columns;
    batch_.rows = (*batch)->rows;
    for (const size_t index : added_) {
      LAKEKIT_TRY(batch_.columns.emplace_back(), repeat(values_[index], batch_.rows));
    }
    return &batch_;
  }

  Status rewind() override {
    batch_.columns.clear();
    return input_->rewind();
  }

  Status adopt(const Schema& schema) override {
    LAKEKIT_CHECK(input_->adopt(schema));
    follow_schema();
    return {};
  }

 private:
  bool is_own(size_t column) const { return column < input_->schema().size(); }

  void follow_schema() {
    std::vector<Field> fields(input_->schema().fields().begin(), input_->schema().fields().end());
    added_.clear();
    for (size_t index = 0; index < columns_.size(); ++index) {
      if (input_->schema().find(columns_[index].name)) continue;
      fields.push_back(columns_[index]);
      added_.push_back(index);
    }
    batch_.schema = std::move(fields);
  }

  std::unique_ptr<Input> input_;
  std::vector<Field> columns_;
  std::vector<Value> values_;
  std::vector<size_t> added_;
  Batch batch_;
};

inline Status refuse_containers(const InputFile& file) {
  struct Container {
    std::string_view magic;
    const char* remedy;
  };
  static constexpr Container containers[] = {
      {"\x1f\x8b", "compressed twice; unpack it once"},
      {"\x28\xb5\x2f\xfd", "compressed twice; unpack it once"},
      {"\x04\x22\x4d\x18", "compressed with LZ4; pipe it through lz4cat, and name - as the input"},
      {"\xfd\x37zX", "compressed with xz; pipe it through xzcat, and name - as the input"},
      {"PK\x03\x04", "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
      {"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
  };
  for (const Container& container : containers) {
    if (file.head().starts_with(container.magic)) return fail(Errc::unsupported, file.name(), " is ", container.remedy);
  }
  if (file.head().starts_with("BZh") && file.head().substr(3).find("1AY&SY") == 1) {
    return fail(Errc::unsupported, file.name(),
                " is compressed with bzip2; pipe it through bzcat, and name - as the input");
  }
  if (plain_name(file.name()).ends_with(".tar") || to_lower(file.name()).ends_with(".tgz")) {
    return fail(Errc::unsupported, file.name(), " is a tar archive; unpack it, and name the folder");
  }
  return {};
}

LAKEKIT_INLINE InputFormat format_of(const InputFile& file) {
  const InputFormat named = format_by_name(file.name());
  if (named != InputFormat::csv && file.head().starts_with("PAR1")) return InputFormat::parquet;
  if (named != InputFormat::detect) return named;
  std::string start(file.head());  // without byte-order marks, white space and the zeros of UTF-16
  std::erase_if(start, [](char letter) { return static_cast<uint8_t>(letter) <= ' ' || (letter & 0x80) != 0; });
  return start.starts_with('{') || start.starts_with("[{") ? InputFormat::jsonl : InputFormat::csv;
}

inline Result<std::unique_ptr<Input>> open_one(const Listed& entry, InputOptions options, const Formats& formats) {
  if (entry.is_table && formats.table) return formats.table(entry.path, options);
  if (entry.is_table) return fail(Errc::invalid_argument, entry.path, " is a table, and only files can be read here");
  LAKEKIT_TRY(InputFile file, InputFile::open(entry.path, options));
  LAKEKIT_CHECK(refuse_containers(file));
  if (options.format == InputFormat::detect) options.format = format_of(file);
  if (!formats.text && options.format == InputFormat::parquet) return open_parquet(std::move(file), options);
  Window window(std::move(file), options.decoder);
  std::unique_ptr<TextSource> text;
  if (formats.text) {
    text = formats.text(std::move(window), options);
  } else if (options.format == InputFormat::jsonl) {
    text = std::make_unique<jsonl::Source>(std::move(window), options);
  } else {
    text = std::make_unique<csv::Source>(std::move(window), options);
  }
  LAKEKIT_CHECK(text->start());
  return text;
}

inline Schema without_columns(const Schema& schema, std::span<const Field> columns) {
  std::vector<Field> fields(schema.fields().begin(), schema.fields().end());
  std::erase_if(fields, [columns](const Field& field) { return find_field(columns, field.name).has_value(); });
  return fields;
}

inline Result<std::unique_ptr<Input>> open_entry(const Listing& listing, const Listed& entry, InputOptions options,
                                                 const Formats& formats) {
  std::vector<Field> columns;
  std::vector<Value> values;
  for (size_t index = 0; index < listing.columns.size(); ++index) {
    if (!entry.in_folders[index]) continue;
    columns.push_back(listing.columns[index]);
    values.push_back(*entry.in_folders[index]);
  }
  if (columns.empty()) return open_one(entry, std::move(options), formats);
  // A file that has such a column itself is believed, so it must not show one that it only may have.
  std::vector<Field> typed = columns;
  std::erase_if(typed, [&](const Field& column) { return !target_of(options, column.name).evidence.declared; });
  if (options.schema) options.schema = without_columns(*options.schema, columns);
  options.types = without_columns(options.types, columns);
  LAKEKIT_TRY(std::unique_ptr<Input> input, open_one(entry, std::move(options), formats));
  LAKEKIT_CHECK(input->adopt(std::move(typed)));
  return std::make_unique<WithFolderColumns>(std::move(input), std::move(columns), std::move(values));
}

inline Status check_options(const InputOptions& options) {
  if (std::string_view("\"\r\n").find(options.delimiter) != std::string_view::npos || (options.delimiter & 0x80) != 0) {
    return fail(Errc::invalid_argument, "the delimiter must be an ASCII character, and not a quote or a line end");
  }
  const char quote_mark = options.quote.value_or('"');
  if (quote_mark != 0 && (quote_mark <= ' ' || quote_mark > '~' || quote_mark == options.delimiter)) {
    return fail(Errc::invalid_argument, "the quote must be a visible ASCII character, and not the delimiter");
  }
  if (options.backslash_escapes && (quote_mark == '\\' || options.delimiter == '\\')) {
    return fail(Errc::invalid_argument, "a backslash that escapes cannot be the delimiter or the quote");
  }
  if (options.decimal_mark != 0 && options.decimal_mark != '.' && options.decimal_mark != ',') {
    return fail(Errc::invalid_argument, "the decimal mark must be '.' or ','");
  }
  return {};
}

inline bool has_stated_types(const Schema& schema, const InputOptions& options) {
  return std::all_of(schema.fields().begin(), schema.fields().end(), [&](const Field& field) {
    const auto stated = match_field(options.types.as_type(), field.name);
    return !stated || options.types[*stated].type == field.type;
  });
}

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_listed(const Listing& listing, const InputOptions& options,
                                                                const Formats& formats) {
  LAKEKIT_CHECK(check_options(options));
  std::vector<std::unique_ptr<Input>> inputs;
  for (const Listed& entry : listing.entries) {
    LAKEKIT_TRY(inputs.emplace_back(), open_entry(listing, entry, options, formats));
    if (listing.entries.size() > 1) LAKEKIT_CHECK(inputs.back()->rewind());
  }
  std::unique_ptr<BatchSource> rows;
  if (inputs.size() == 1 && has_stated_types(inputs[0]->schema(), options)) {
    rows = std::move(inputs[0]);
  } else {
    LAKEKIT_TRY(rows, concatenate(std::move(inputs), options));
  }
  for (const Field& field : options.types.fields()) {
    if (match_field(rows->schema().as_type(), field.name)) continue;
    return rows->schema().index_of(field.name).error().at(listing.entries[0].path, ": a type is given");
  }
  return rows;
}

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_all(std::span<const std::string> paths,
                                                             const InputOptions& options, const Formats& formats) {
  const BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(const Listing listing, list_inputs(paths, options));
  return open_listed(listing, options, formats);
}

}  // namespace detail::input

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_inputs(std::span<const std::string> paths,
                                                                const InputOptions& options) {
  return detail::input::open_all(paths, options, {});
}

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_input(std::string_view path, const InputOptions& options) {
  const std::string only(path);
  return open_inputs({&only, 1}, options);
}

}  // namespace lakekit
