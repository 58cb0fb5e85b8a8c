#include "conformance/suite.hpp"

#include "lakekit/api/storage/storage.hpp"

namespace lakekit::conformance {
namespace {

Result<std::string> parquet_bytes(const Batch& batch, const ParquetWriteOptions& options) {
  std::string bytes;
  const auto keep = [&bytes](Bytes more) {
    bytes += detail::as_text(more);
    return Status();
  };
  LAKEKIT_TRY(ParquetWriter writer, ParquetWriter::create(keep, batch.schema, options));
  LAKEKIT_CHECK(writer.write(batch));
  LAKEKIT_CHECK(writer.finish());
  return bytes;
}

}  // namespace

std::string Suite::parquet(const Batch& batch, const ParquetWriteOptions& options) {
  return take(parquet_bytes(batch, options));
}

std::string Suite::parquet(const Rows& rows, const Schema& schema, const ParquetWriteOptions& options) {
  return parquet(take(to_batch(rows, schema)), options);
}

void Suite::expect(Check check, const Rows& rows, const Schema& schema) {
  files[check.expected] = to_lines(rows, schema);
  check.schema = schema.to_string();
  add(check);
}

void Suite::add(const Check& check) {
  files[std::string(checks_file)] += check.to_json() + '\n';
  ++checks_;
}

Result<size_t> generate(std::string_view folder) {
  LAKEKIT_TRY(const Location root, open_storage(folder));
  LAKEKIT_TRY(const std::vector<FileInfo> present, root.storage->list(root.path));
  if (!present.empty()) return detail::fail(Errc::already_exists, folder, ": the folder is not empty; name a new one");

  Suite suite;
  add_parquet_cases(suite);
  add_stored_cases(suite);
  add_delta_cases(suite);
  add_vector_cases(suite);
  if (!suite.status()) return suite.status().error();

  // The list of checks goes last, so that a suite that was cut short cannot be run.
  const auto list = suite.files.extract(std::string(checks_file));
  const auto store = [&root](const std::string& name, const std::string& content) {
    return root.storage->replace(detail::concat(root.path, '/', name), detail::as_bytes(content), Durability::none);
  };
  for (const auto& [name, content] : suite.files) LAKEKIT_CHECK(store(name, content));
  LAKEKIT_CHECK(store(list.key(), list.mapped()));
  return suite.checks();
}

}  // namespace lakekit::conformance
