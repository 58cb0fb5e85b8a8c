// Feeding batches to the column writers, and deciding where row groups end.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/write/file_writer.hpp"

namespace lakekit::detail::pq_write {

inline constexpr size_t max_run_rows = 32768;
inline constexpr size_t runs_to_send_group = 24;

inline Status check_options(const ParquetWriteOptions& options) {
  if (options.row_group_rows == 0 || options.row_group_bytes == 0 || options.page_rows == 0 ||
      options.page_bytes == 0) {
    return fail(Errc::invalid_argument, "the sizes of pages and row groups must be above 0");
  }
  if (!(options.bloom_false_positives > 0 && options.bloom_false_positives < 1)) {
    return fail(Errc::invalid_argument, "a Bloom filter's rate of false positives must be between 0 and 1");
  }
  return check_can_compress(options.compression);
}

inline Settings settings_for(const ParquetWriteOptions& options, size_t group_bytes, size_t leaves) {
  // Open pages and dictionaries must leave most of a row group's memory to finished pages.
  const size_t share = std::max<size_t>(group_bytes / leaves / 4, 4096);
  return {.compression = options.compression,
          .level = options.compression_level,
          .page_rows = std::min<size_t>(options.page_rows, 1 << 30),
          .page_bytes = std::min({options.page_bytes, share, size_t{1} << 28}),
          .dictionary_bytes = std::min<size_t>(share, 1 << 20),
          .data_page_v2 = options.data_page_v2,
          .statistics = options.statistics,
          .page_index = options.page_index,
          .bloom_false_positives = options.bloom_false_positives,
          .alp_encoder = options.alp_encoder};
}

LAKEKIT_INLINE Workers::Workers(const Resources& resources) : tasks(resources) {
  constexpr size_t scratch_bytes = 3 << 20;
  const size_t affordable = memory_share(SIZE_MAX, 8) / scratch_bytes;
  scratch = std::vector<Scratch>(std::max<size_t>(std::min<size_t>(resources.threads, affordable), 1));
}

LAKEKIT_INLINE Result<std::unique_ptr<FileWriter>> FileWriter::create(ParquetWriter::Sink sink, Schema schema,
                                                                      const ParquetWriteOptions& options,
                                                                      std::shared_ptr<Workers> workers) {
  LAKEKIT_CHECK(check_options(options));
  LAKEKIT_TRY(FileLayout layout, lay_out(schema, options));
  constexpr size_t bytes_per_leaf = 2560;
  Reservation memory;
  LAKEKIT_CHECK(memory.grow(bytes_for_columns(layout.leaves.size(), bytes_per_leaf)));
  auto* writer = new FileWriter(std::move(sink), std::move(schema), std::move(layout), options, std::move(workers));
  writer->memory_ = std::move(memory);
  return std::unique_ptr<FileWriter>(writer);
}

inline FileWriter::FileWriter(ParquetWriter::Sink sink, Schema schema, FileLayout layout,
                              const ParquetWriteOptions& options, std::shared_ptr<Workers> workers)
    : schema_(std::move(schema)),
      leaves_(std::move(layout.leaves)),
      max_group_rows_(options.row_group_rows),
      max_group_bytes_(memory_share(options.row_group_bytes, 6)),
      settings_(settings_for(options, max_group_bytes_, leaves_.size())),
      workers_(std::move(workers)),
      output_(std::move(sink), std::move(layout.elements), options.metadata),
      jobs_(leaves_.size()),
      order_(leaves_.size()) {
  for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
    jobs_[leaf] = std::make_unique<Job>(leaves_[leaf], settings_);
    order_[leaf].leaf = leaf;
  }
}

LAKEKIT_INLINE FileWriter::~FileWriter() {
  static_cast<void>(workers_->tasks.wait_all());
}

LAKEKIT_INLINE Status FileWriter::write(const Batch& batch, size_t start, size_t count) {
  LAKEKIT_CHECK(check_batch(batch));
  if (count == 0) return {};
  const size_t max_run_bytes = std::clamp<size_t>(max_group_bytes_ / 8, 1, 8 << 20);
  const size_t row_bytes = bytes_per_row(batch);
  for (const size_t end = start + count; start < end;) {
    const size_t rows = std::min({end - start, max_run_rows - run_rows_, max_group_rows_ - group_rows_,
                                  (max_run_bytes - run_bytes_) / row_bytes + 1});
    LAKEKIT_CHECK(add_to_run(batch, start, rows));
    start += rows;
    rows_ += rows;
    group_rows_ += rows;
    run_rows_ += rows;
    run_bytes_ += rows * row_bytes;
    input_bytes_ += rows * row_bytes;
    const bool group_full = group_rows_ == max_group_rows_;
    if (group_full || run_rows_ == max_run_rows || run_bytes_ >= max_run_bytes) LAKEKIT_CHECK(end_run(group_full));
  }
  return {};
}

LAKEKIT_INLINE Status FileWriter::end_row_group() {
  if (group_rows_ > 0) LAKEKIT_CHECK(end_run(true));
  LAKEKIT_CHECK(collect());
  return write_finished_group();
}

LAKEKIT_INLINE uint64_t FileWriter::size_estimate() const {
  if (known_.rows == 0) return input_bytes_ * 2 / 5;
  return static_cast<uint64_t>(double(known_.file_bytes) / double(known_.rows) * double(rows_));
}

LAKEKIT_INLINE Result<ParquetFileSummary> FileWriter::finish() {
  LAKEKIT_CHECK(end_row_group());
  LAKEKIT_CHECK(output_.finish());
  ParquetFileSummary summary{rows_, output_.size(), std::vector<ParquetColumnSummary>(jobs_.size())};
  for (size_t leaf = 0; leaf < jobs_.size(); ++leaf) jobs_[leaf]->writer.summarize(summary.columns[leaf]);
  return summary;
}

inline Status FileWriter::check_batch(const Batch& batch) const {
  if (batch.columns.size() != schema_.size()) {
    return fail(Errc::invalid_argument, "a batch has ", batch.columns.size(), " columns, and the file ",
                schema_.size());
  }
  for (size_t position = 0; position < schema_.size(); ++position) {
    const Column& column = batch.columns[position];
    const Field& field = schema_[position];
    if (column.length != batch.rows || !same_shape(field.type, column.type)) {
      return fail(Errc::invalid_argument, "column ", quote(field.name), " needs ", batch.rows, " rows of ",
                  field.type.to_string(), ", but the batch has ", column.length, " of ", column.type.to_string());
    }
  }
  return {};
}

inline size_t FileWriter::bytes_per_row(const Batch& batch) const {
  uint64_t bytes = 0;
  for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
    bytes += leaf_bytes(leaves_[leaf], batch.columns[jobs_[leaf]->top], 0, batch.rows, false);
  }
  return static_cast<size_t>(bytes / batch.rows + 1);
}

inline Status FileWriter::add_to_run(const Batch& batch, size_t start, size_t rows) {
  if (workers_->threaded()) {
    gathered_.push_back({batch, start, rows});
    return {};
  }
  for (const auto& job : jobs_) {
    LAKEKIT_CHECK(job->writer.add(batch.columns[job->top], start, rows, workers_->scratch[0]));
  }
  return {};
}

inline Status FileWriter::end_run(bool ends_group) {
  LAKEKIT_CHECK(collect());
  known_ = latest_;
  const bool worth_threads = workers_->threaded() && run_bytes_ >= (64 << 10);
  running_rows_ = rows_;
  run_rows_ = run_bytes_ = 0;
  if (ends_group || known_.held_bytes >= max_group_bytes_) {
    ending_rows_ = std::exchange(group_rows_, 0);
    ending_ = Chunks(jobs_.size());
  }
  running_.swap(gathered_);
  next_job_ = 0;
  if (worth_threads) {
    start_tasks();
    // The workers would run dry while a whole row group went to the sink, so unless memory is limited it goes in parts.
    return write_finished_group(BudgetScope::current() ? 1 : runs_to_send_group);
  }
  LAKEKIT_CHECK(write_finished_group());
  work(workers_->scratch[0]);
  LAKEKIT_CHECK(collect());
  return write_finished_group();
}

inline void FileWriter::start_tasks() {
  // The longest jobs go first, so that no thread is left alone with one at the end.
  for (Turn& turn : order_) turn.work = jobs_[turn.leaf]->writer.work();
  // Not std::sort, which would add a kilobyte to every program.
  std::qsort(order_.data(), order_.size(), sizeof(Turn), [](const void* a, const void* b) {
    const uint64_t first = static_cast<const Turn*>(a)->work;
    const uint64_t second = static_cast<const Turn*>(b)->work;
    return (first < second) - (first > second);
  });
  for (size_t lane = 0; lane < std::min(workers_->scratch.size(), jobs_.size()); ++lane) {
    workers_->tasks.add([this, lane] {
      work(workers_->scratch[lane]);
      return Status();
    });
  }
}

inline void FileWriter::work(Scratch& scratch) {
  for (size_t turn = next_job_++; turn < order_.size(); turn = next_job_++) {
    const size_t leaf = order_[turn].leaf;
    jobs_[leaf]->status = run_job(leaf, scratch);
  }
}

inline Status FileWriter::run_job(size_t leaf, Scratch& scratch) {
  Job& job = *jobs_[leaf];
  for (const Piece& piece : running_) {
    LAKEKIT_CHECK(job.writer.add(piece.batch.columns[job.top], piece.start, piece.rows, scratch));
  }
  if (ending_.empty()) return {};
  LAKEKIT_TRY(ending_[leaf], job.writer.finish_chunk(scratch));
  return {};
}

/// Waits until the workers are idle. If a run of this file was being encoded, notes the sizes after it.
inline Status FileWriter::collect() {
  LAKEKIT_CHECK(workers_->tasks.wait_all());
  if (running_rows_ == 0) return {};
  running_.clear();
  for (const auto& job : jobs_) LAKEKIT_CHECK(job->status);
  for (const auto& chunk : ending_) {
    group_bytes_ += static_cast<uint64_t>(chunk->metadata.compressed_size) + chunk->bloom_filter.size();
  }
  latest_ = {.rows = std::exchange(running_rows_, 0), .file_bytes = group_bytes_};
  for (const auto& job : jobs_) {
    latest_.file_bytes += job->writer.size_estimate();
    latest_.held_bytes += job->writer.held_bytes();
  }
  finished_.swap(ending_);
  finished_rows_ = ending_rows_;
  return {};
}

inline Status FileWriter::write_finished_group(size_t parts) {
  if (!finished_.empty() && diverted_) {
    diverted_->chunks.swap(finished_);
    diverted_->rows = finished_rows_;
  } else if (!finished_.empty()) {
    LAKEKIT_CHECK(memory_.grow(bytes_for_columns(leaves_.size(), 2 * sizeof(pq::ColumnChunk))));  // for the footer
    LAKEKIT_CHECK(output_.add_row_group(finished_, finished_rows_));
  }
  finished_.clear();
  return output_.send(parts);
}

}  // namespace lakekit::detail::pq_write
