// Writing a Parquet file.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/codec/alp/alp.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/write/file_writer.hpp"

namespace lakekit {

struct ParquetWriter::State {
  std::shared_ptr<MemoryBudget> memory;
  std::unique_ptr<WritableFile> file;  // if it was made from a URL
  std::unique_ptr<detail::pq_write::FileWriter> writer;
  std::optional<Error> failure;

  Status usable() const { return failure ? Status(*failure) : Status(); }

  /// Keeps a failure for all later calls.
  Status note(Status status) {
    if (!status) failure = status.error();
    return status;
  }
};

LAKEKIT_INLINE void use_alp(ParquetWriteOptions& options, const std::string& column) {
  options.encodings[column] = ParquetEncoding::alp;
  options.alp_encoder = detail::alp_encode;
}

LAKEKIT_INLINE ParquetWriter::ParquetWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
LAKEKIT_INLINE ParquetWriter::ParquetWriter(ParquetWriter&& other) noexcept = default;
LAKEKIT_INLINE ParquetWriter& ParquetWriter::operator=(ParquetWriter&& other) noexcept = default;
LAKEKIT_INLINE ParquetWriter::~ParquetWriter() = default;

LAKEKIT_INLINE Result<ParquetWriter> ParquetWriter::create(Sink sink, Schema schema, ParquetWriteOptions options) {
  const detail::BudgetScope scope(options.resources.memory);
  auto state = std::make_unique<State>();
  state->memory = detail::BudgetScope::current();
  auto workers = std::make_shared<detail::pq_write::Workers>(options.resources);
  LAKEKIT_TRY(state->writer,
              detail::pq_write::FileWriter::create(std::move(sink), std::move(schema), options, std::move(workers)));
  return ParquetWriter(std::move(state));
}

LAKEKIT_INLINE Result<ParquetWriter> ParquetWriter::create(std::string_view path, Schema schema,
                                                           ParquetWriteOptions options) {
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(const Location location, open_storage(path, options.storage));
  LAKEKIT_TRY(auto file, location.storage->create(location.path, Placement::replace, Durability::full));
  Sink sink = [storage = location.storage, out = file.get()](Bytes bytes) { return out->append(bytes); };
  LAKEKIT_TRY(ParquetWriter writer, create(std::move(sink), std::move(schema), std::move(options)));
  writer.state_->file = std::move(file);
  return writer;
}

LAKEKIT_INLINE Status ParquetWriter::write(const Batch& batch) {
  LAKEKIT_CHECK(state_->usable());
  const detail::BudgetScope scope(state_->memory);
  return state_->note(state_->writer->write(batch, 0, batch.rows));
}

LAKEKIT_INLINE Status ParquetWriter::write(BatchSource& source) {
  const detail::BudgetScope scope(state_->memory);
  return state_->note(for_each_batch(source, [this](const Batch& batch) { return write(batch); }));
}

LAKEKIT_INLINE Status ParquetWriter::end_row_group() {
  LAKEKIT_CHECK(state_->usable());
  const detail::BudgetScope scope(state_->memory);
  return state_->note(state_->writer->end_row_group());
}

LAKEKIT_INLINE uint64_t ParquetWriter::size_estimate() const {
  return state_->writer->size_estimate();
}

LAKEKIT_INLINE Result<ParquetFileSummary> ParquetWriter::finish() {
  LAKEKIT_CHECK(state_->usable());
  const detail::BudgetScope scope(state_->memory);
  state_->failure = detail::fail(Errc::invalid_argument, "the Parquet file is finished, and takes no more");
  auto summary = state_->writer->finish();
  if (!summary) return state_->note(summary.error()).error();
  if (state_->file) LAKEKIT_CHECK(state_->note(state_->file->close()));
  return summary;
}

LAKEKIT_INLINE Result<ParquetFileSummary> write_parquet(std::string_view path, BatchSource& rows,
                                                        const ParquetWriteOptions& options) {
  LAKEKIT_TRY(ParquetWriter writer, ParquetWriter::create(path, rows.schema(), options));
  LAKEKIT_CHECK(writer.write(rows));
  return writer.finish();
}

}  // namespace lakekit
