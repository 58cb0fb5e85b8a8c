// Feeding batches to the column writers, on one thread or several, and deciding where row groups end.
//
// Rows go in runs of about a page. With threads, a run is encoded in the background while the caller gathers the next.
// Every decision rests on the sizes as they were one run earlier, so the file is the same with any number of threads.
#pragma once

#include <algorithm>
#include <atomic>

#include "lakekit/core/config.hpp"
#include "lakekit/core/parallel.hpp"
#include "lakekit/core/strings.hpp"
#include "lakekit/data/select.hpp"
#include "lakekit/parquet/write/file_output.hpp"
#include "lakekit/storage/storage.hpp"

namespace lakekit::detail::pq_write {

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
          .page_bytes = std::min({options.page_bytes, share, size_t{1} << 29}),
          .dictionary_bytes = std::min<size_t>(share, 1 << 20),
          .data_page_v2 = options.data_page_v2,
          .statistics = options.statistics,
          .page_index = options.page_index,
          .bloom_false_positives = options.bloom_false_positives};
}

class FileWriter {
 public:
  FileWriter(ParquetWriter::Sink sink, Schema schema, FileLayout layout, const ParquetWriteOptions& options)
      : schema_(std::move(schema)),
        leaves_(std::move(layout.leaves)),
        max_group_rows_(options.row_group_rows),
        max_group_bytes_(memory_share(options.row_group_bytes, 6)),
        settings_(settings_for(options, max_group_bytes_, leaves_.size())),
        output_(std::move(sink), std::move(layout.elements), options.metadata),
        scratch_(std::clamp<size_t>(options.resources.threads, 1, std::min(leaves_.size() + 1, affordable_threads()))),
        tasks_(options.resources) {
    jobs_.reserve(leaves_.size());
    for (const Leaf& leaf : leaves_) jobs_.push_back({ColumnWriter(leaf, settings_), leaf.steps[0].child});
    for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) order_.push_back(leaf);
  }

  Status write(const Batch& batch) {
    LAKEKIT_CHECK(check_batch(batch));
    if (batch.rows == 0) return {};
    const size_t max_run_bytes = std::clamp<size_t>(max_group_bytes_ / 8, 1, 8 << 20);
    const size_t row_bytes = byte_size(batch) / batch.rows + 1;
    for (size_t start = 0; start < batch.rows;) {
      const size_t rows = std::min({batch.rows - start, max_run_rows - run_rows_, max_group_rows_ - group_rows_,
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

  Status end_row_group() {
    if (group_rows_ > 0) LAKEKIT_CHECK(end_run(true));
    LAKEKIT_CHECK(collect());
    return write_finished_group();
  }

  uint64_t size_estimate() const {
    if (known_.rows == 0) return input_bytes_ * 2 / 5;
    return static_cast<uint64_t>(double(known_.file_bytes) / double(known_.rows) * double(rows_));
  }

  Result<ParquetFileSummary> finish() {
    LAKEKIT_CHECK(end_row_group());
    LAKEKIT_CHECK(output_.finish());
    ParquetFileSummary summary{.rows = rows_, .bytes = output_.size()};
    for (const Job& job : jobs_) summary.columns.push_back(job.writer.summary());
    return summary;
  }

 private:
  static constexpr size_t max_run_rows = 32768;

  struct Job {
    ColumnWriter writer;
    size_t top;  // the batch's column that holds the leaf
    Status status = {};
  };
  struct Piece {
    Batch batch;
    size_t start;
    size_t rows;
  };
  /// The state of the file after some run.
  struct Sizes {
    uint64_t rows = 0;
    uint64_t file_bytes = 0;
    size_t held_bytes = 0;
  };

  static size_t affordable_threads() {
    constexpr size_t scratch_bytes = 3 << 20;
    return std::max<size_t>(memory_share(SIZE_MAX, 8) / scratch_bytes, 1);
  }
  bool threaded() const { return scratch_.size() > 1; }

  Status check_batch(const Batch& batch) const {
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

  Status add_to_run(const Batch& batch, size_t start, size_t rows) {
    if (threaded()) {
      gathered_.push_back({batch, start, rows});
      return {};
    }
    for (Job& job : jobs_) LAKEKIT_CHECK(job.writer.add(batch.columns[job.top], start, rows, scratch_[0]));
    return {};
  }

  Status end_run(bool ends_group) {
    LAKEKIT_CHECK(collect());
    known_ = latest_;
    const bool small = run_rows_ < default_batch_rows && run_bytes_ < (64 << 10);
    running_rows_ = rows_;
    run_rows_ = run_bytes_ = 0;
    if (ends_group || known_.held_bytes >= max_group_bytes_) {
      ending_rows_ = std::exchange(group_rows_, 0);
      ending_.resize(jobs_.size());
    }
    running_.swap(gathered_);
    next_job_ = 0;
    if (threaded() && !small) {
      start_tasks();
    } else {
      work(scratch_[0]);
      LAKEKIT_CHECK(write_finished_group());
      LAKEKIT_CHECK(collect());
    }
    return write_finished_group();
  }

  void start_tasks() {
    // The longest jobs go first, so that no thread is left alone with one at the end.
    for (auto job = order_.begin(); job != order_.end(); ++job) {
      const auto more_work = [&](size_t a, size_t b) { return jobs_[a].writer.work() > jobs_[b].writer.work(); };
      std::rotate(std::upper_bound(order_.begin(), job, *job, more_work), job, job + 1);
    }
    for (Scratch& scratch : scratch_) {
      tasks_.add([this, &scratch] {
        work(scratch);
        return Status();
      });
    }
  }

  void work(Scratch& scratch) {
    for (size_t turn = next_job_++; turn < order_.size(); turn = next_job_++) {
      jobs_[order_[turn]].status = run_job(order_[turn], scratch);
    }
  }

  Status run_job(size_t leaf, Scratch& scratch) {
    Job& job = jobs_[leaf];
    for (const Piece& piece : running_) {
      LAKEKIT_CHECK(job.writer.add(piece.batch.columns[job.top], piece.start, piece.rows, scratch));
    }
    if (ending_.empty()) return {};
    LAKEKIT_TRY(ending_[leaf], job.writer.finish_chunk(scratch));
    return {};
  }

  /// Waits for the run that is being encoded, if there is one, and notes the sizes after it.
  Status collect() {
    if (running_rows_ == 0) return {};
    LAKEKIT_CHECK(tasks_.wait_all());
    running_.clear();
    for (const Chunk& chunk : ending_) {
      group_bytes_ += static_cast<uint64_t>(chunk.metadata.compressed_size) + chunk.bloom_filter.size();
    }
    latest_ = {.rows = std::exchange(running_rows_, 0), .file_bytes = group_bytes_};
    for (Job& job : jobs_) {
      if (!job.status) return job.status.error();
      latest_.file_bytes += job.writer.size_estimate();
      latest_.held_bytes += job.writer.held_bytes();
    }
    finished_.swap(ending_);
    finished_rows_ = ending_rows_;
    return {};
  }

  Status write_finished_group() {
    if (finished_.empty()) return {};
    Status status = output_.add_row_group(finished_, finished_rows_);
    finished_.clear();
    return status;
  }

  const Schema schema_;
  const std::vector<Leaf> leaves_;
  const size_t max_group_rows_;
  const size_t max_group_bytes_;
  const Settings settings_;
  FileOutput output_;
  std::vector<Job> jobs_;
  std::vector<size_t> order_;
  std::vector<Scratch> scratch_;  // one for each thread

  uint64_t rows_ = 0;
  uint64_t input_bytes_ = 0;
  uint64_t group_bytes_ = 0;  // of all finished row groups
  size_t group_rows_ = 0;
  Sizes latest_;
  Sizes known_;  // one run behind `latest_`, at most

  std::vector<Piece> gathered_;
  size_t run_rows_ = 0;
  size_t run_bytes_ = 0;

  std::vector<Piece> running_;
  uint64_t running_rows_ = 0;  // of the file, to the end of the run; 0 once it is collected
  std::vector<Chunk> ending_;  // empty unless the run ends a row group
  size_t ending_rows_ = 0;
  std::atomic<size_t> next_job_{0};

  std::vector<Chunk> finished_;
  size_t finished_rows_ = 0;

  TaskQueue tasks_;  // last, so that the tasks end before what they use
};

}  // namespace lakekit::detail::pq_write

namespace lakekit {

struct ParquetWriter::State {
  std::shared_ptr<MemoryBudget> memory;
  std::unique_ptr<WritableFile> file;  // if it was made from a URL
  std::optional<detail::pq_write::FileWriter> writer;
  std::optional<Error> failure;

  Status usable() const { return failure ? Status(*failure) : Status(); }

  /// Keeps a failure for all later calls.
  Status note(Status status) {
    if (!status) failure = status.error();
    return status;
  }
};

LAKEKIT_INLINE ParquetWriter::ParquetWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
LAKEKIT_INLINE ParquetWriter::ParquetWriter(ParquetWriter&& other) noexcept = default;
LAKEKIT_INLINE ParquetWriter& ParquetWriter::operator=(ParquetWriter&& other) noexcept = default;
LAKEKIT_INLINE ParquetWriter::~ParquetWriter() = default;

LAKEKIT_INLINE Result<ParquetWriter> ParquetWriter::create(Sink sink, Schema schema, ParquetWriteOptions options) {
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_CHECK(detail::pq_write::check_options(options));
  LAKEKIT_TRY(auto layout, detail::pq_write::lay_out(schema, options));
  auto state = std::make_unique<State>();
  state->memory = detail::BudgetScope::current();
  state->writer.emplace(std::move(sink), std::move(schema), std::move(layout), options);
  return ParquetWriter(std::move(state));
}

LAKEKIT_INLINE Result<ParquetWriter> ParquetWriter::create(std::string_view url, Schema schema,
                                                           ParquetWriteOptions options) {
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(const Location location, open_storage(url));
  LAKEKIT_TRY(auto file, location.storage->create(location.path, Placement::replace, Durability::full));
  Sink sink = [storage = location.storage, out = file.get()](Bytes bytes) { return out->append(bytes); };
  LAKEKIT_TRY(ParquetWriter writer, create(std::move(sink), std::move(schema), std::move(options)));
  writer.state_->file = std::move(file);
  return writer;
}

LAKEKIT_INLINE Status ParquetWriter::write(const Batch& batch) {
  LAKEKIT_CHECK(state_->usable());
  const detail::BudgetScope scope(state_->memory);
  return state_->note(state_->writer->write(batch));
}

LAKEKIT_INLINE Status ParquetWriter::write(BatchSource& source) {
  const detail::BudgetScope scope(state_->memory);
  while (true) {
    auto batch = source.next();
    if (!batch) return state_->note(std::move(batch).error());
    if (!*batch) return {};
    LAKEKIT_CHECK(write(**batch));
  }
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

}  // namespace lakekit
