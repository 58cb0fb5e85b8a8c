// Telling formats apart, and opening inputs.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/csv/source.hpp"
#include "lakekit/detail/input/jsonl/source.hpp"

namespace lakekit {
namespace detail::input {

/// A Parquet file, with its columns named as the target's.
class ParquetInput final : public Input {
 public:
  ParquetInput(InputFile file, const InputOptions& options) : file_(std::move(file)), options_(options) {}

  Status start() {
    LAKEKIT_CHECK(open_scan());
    std::vector<Field> fields(scan_->schema().fields().begin(), scan_->schema().fields().end());
    for (Field& field : fields) {
      const auto index = options_.schema ? match_field(options_.schema->fields(), field.name) : std::nullopt;
      if (index) field.name = (*options_.schema)[*index].name;
    }
    batch_.schema = std::move(fields);
    return {};
  }

  const Schema& schema() const override { return batch_.schema; }

  Result<const Batch*> next() override {
    if (!scan_) LAKEKIT_CHECK(open_scan());
    batch_.columns.clear();  // so that the scan can reuse their memory
    LAKEKIT_TRY(const Batch* batch, scan_->next());
    if (!batch) return nullptr;
    batch_.columns = batch->columns;
    batch_.rows = batch->rows;
    return &batch_;
  }

  std::string place_of(size_t row) const override { return scan_ ? scan_->place_of(row) : file_.name(); }

  Status rewind() override {
    scan_.reset();
    batch_.columns.clear();
    return file_.rewind();
  }

 private:
  Status open_scan() {
    LAKEKIT_TRY(std::shared_ptr<ReadableFile> file, file_.whole());
    LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(std::move(file), {.resources = options_.resources}));
    LAKEKIT_TRY(scan_, reader.scan({.resources = options_.resources}));
    return {};
  }

  InputFile file_;
  InputOptions options_;
  std::optional<Scan> scan_;
  Batch batch_;
};

inline Status refuse_containers(const InputFile& file) {
  struct Container {
    std::string_view magic;
    const char* remedy;
  };
  static constexpr Container containers[] = {
      {"\x1f\x8b", "compressed with gzip; pipe it through zcat, and name - as the input"},
      {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat, and name - as the input"},
      {"\xfd\x37zX", "compressed with xz; pipe it through xzcat, and name - as the input"},
      {"PK\x03\x04", "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
      {"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
  };
  for (const Container& container : containers) {
    if (file.head().starts_with(container.magic)) return fail(Errc::unsupported, file.name(), " is ", container.remedy);
  }
  return {};
}

inline InputFormat format_of(const InputFile& file) {
  const std::string name = to_lower(file.name());
  if (name.ends_with(".csv")) return InputFormat::csv;
  if (file.head().starts_with("PAR1") || name.ends_with(".parquet")) return InputFormat::parquet;
  if (name.ends_with(".jsonl") || name.ends_with(".ndjson") || name.ends_with(".json")) return InputFormat::jsonl;
  if (name.ends_with(".tsv") || name.ends_with(".tab")) return InputFormat::tsv;
  std::string start(file.head());  // without byte-order marks, white space and the zeros of UTF-16
  std::erase_if(start, [](char letter) { return static_cast<uint8_t>(letter) <= ' ' || (letter & 0x80) != 0; });
  return start.starts_with('{') || start.starts_with("[{") ? InputFormat::jsonl : InputFormat::csv;
}

inline Result<std::unique_ptr<Input>> open_one(std::string_view path, InputOptions options, const MakeText& make_text) {
  LAKEKIT_TRY(InputFile file, InputFile::open(path, options));
  LAKEKIT_CHECK(refuse_containers(file));
  if (options.format == InputFormat::detect) options.format = format_of(file);
  if (!make_text && options.format == InputFormat::parquet) {
    if (file.is_pipe() && !file.head().starts_with("PAR1")) {
      return fail(Errc::invalid_data, file.name(), " is not Parquet");
    }
    auto parquet = std::make_unique<ParquetInput>(std::move(file), options);
    LAKEKIT_CHECK(parquet->start());
    return parquet;
  }
  std::unique_ptr<TextSource> text;
  if (make_text) {
    text = make_text(Window(std::move(file)));
  } else if (options.format == InputFormat::jsonl) {
    text = std::make_unique<jsonl::Source>(Window(std::move(file)), options);
  } else {
    text = std::make_unique<csv::Source>(Window(std::move(file)), options);
  }
  LAKEKIT_CHECK(text->start());
  return text;
}

inline Status check_options(const InputOptions& options) {
  if (std::string_view("\"\r\n").find(options.delimiter) != std::string_view::npos || (options.delimiter & 0x80) != 0) {
    return fail(Errc::invalid_argument, "the delimiter must be an ASCII character, and not a quote or a line end");
  }
  if (options.decimal_mark != 0 && options.decimal_mark != '.' && options.decimal_mark != ',') {
    return fail(Errc::invalid_argument, "the decimal mark must be '.' or ','");
  }
  return {};
}

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_all(std::span<const std::string> paths,
                                                             const InputOptions& options, const MakeText& make_text) {
  const BudgetScope scope(options.resources.memory);
  LAKEKIT_CHECK(check_options(options));
  if (paths.empty()) return fail(Errc::invalid_argument, "there is no input to read");
  std::vector<std::unique_ptr<Input>> inputs;
  for (const std::string& path : paths) {
    LAKEKIT_TRY(std::unique_ptr<Input> input, open_one(path, options, make_text));
    if (paths.size() == 1) return input;
    LAKEKIT_CHECK(input->rewind());
    inputs.push_back(std::move(input));
  }
  return concatenate(std::move(inputs), options);
}

}  // namespace detail::input

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_inputs(std::span<const std::string> paths,
                                                                const InputOptions& options) {
  return detail::input::open_all(paths, options, nullptr);
}

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_input(std::string_view path, const InputOptions& options) {
  const std::string only(path);
  return open_inputs({&only, 1}, options);
}

}  // namespace lakekit
