// Feeding batches to the column writers, on one thread or several, and deciding where row groups end.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <vector>

#include "lakekit/detail/core/parallel.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/write/file_output.hpp"

namespace lakekit::detail::pq_write {

/// Threads and their working memory. Files that are written from one thread may share them.
struct Workers {
  explicit Workers(const Resources& resources);
  bool threaded() const { return scratch.size() > 1; }

  std::vector<Scratch> scratch;  ///< One for each thread.
  TaskQueue tasks;
};

/// A finished row group that has no place in a file.
struct LooseGroup {
  std::vector<std::unique_ptr<Chunk>> chunks = {};
  size_t rows = 0;
};

/// `ParquetWriter`, without its checks of use. After a failure it can only be destroyed.
///
/// Rows go in runs of about a page. With threads, a run is encoded in the background while the caller gathers the next.
/// Every decision rests on the sizes as they were one run earlier, so the file is the same with any number of threads.
class FileWriter {
 public:
  static Result<std::unique_ptr<FileWriter>> create(ParquetWriter::Sink sink, Schema schema,
                                                    const ParquetWriteOptions& options,
                                                    std::shared_ptr<Workers> workers);
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter();

  /// Adds `count` rows from `start`.
  Status write(const Batch& batch, size_t start, size_t count);
  Status end_row_group();
  uint64_t size_estimate() const;
  /// The average size of a row of `batch`, which has some, before it is encoded.
  size_t bytes_per_row(const Batch& batch) const;
  Result<ParquetFileSummary> finish();

  /// After `end_row_group`, row groups from elsewhere may be added here. The writer's counts leave them out.
  FileOutput& output() { return output_; }
  /// From now on, each finished row group replaces `group`, and does not go into the file.
  void divert_to(LooseGroup& group) { diverted_ = &group; }

 private:
  struct Job {
    Job(const Leaf& leaf, const Settings& settings) : writer(leaf, settings), top(leaf.steps[0].child) {}

    ColumnWriter writer;
    size_t top;  // the batch's column that holds the leaf
    Status status = {};
  };
  struct Turn {
    uint64_t work;
    size_t leaf;
  };
  using Chunks = std::vector<std::unique_ptr<Chunk>>;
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

  FileWriter(ParquetWriter::Sink sink, Schema schema, FileLayout layout, const ParquetWriteOptions& options,
             std::shared_ptr<Workers> workers);
  Status check_batch(const Batch& batch) const;
  Status add_to_run(const Batch& batch, size_t start, size_t rows);
  Status end_run(bool ends_group);
  void start_tasks();
  void work(Scratch& scratch);
  Status run_job(size_t leaf, Scratch& scratch);
  Status collect();
  Status write_finished_group(size_t parts = 1);

  const Schema schema_;
  const std::vector<Leaf> leaves_;
  const size_t max_group_rows_;
  const size_t max_group_bytes_;
  const Settings settings_;
  std::shared_ptr<Workers> workers_;
  FileOutput output_;
  std::vector<std::unique_ptr<Job>> jobs_;
  std::vector<Turn> order_;
  Reservation memory_;

  uint64_t rows_ = 0;
  uint64_t input_bytes_ = 0;
  uint64_t group_bytes_ = 0;  // of all finished row groups
  size_t group_rows_ = 0;
  Sizes latest_;
  Sizes known_;

  // The run that is being gathered.
  std::list<Piece> gathered_;
  size_t run_rows_ = 0;
  size_t run_bytes_ = 0;

  // The run that is being encoded.
  std::list<Piece> running_;
  uint64_t running_rows_ = 0;  // of the file, to the end of the run; 0 once it is collected
  Chunks ending_;              // empty unless the run ends a row group
  size_t ending_rows_ = 0;
  std::atomic<size_t> next_job_{0};

  // The row group that waits to be written.
  Chunks finished_;
  size_t finished_rows_ = 0;
  LooseGroup* diverted_ = nullptr;
};

}  // namespace lakekit::detail::pq_write
