// From slices to a scan.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/expr/pruning.hpp"
#include "lakekit/detail/hudi/merge.hpp"

namespace lakekit::detail::hudi {

LAKEKIT_INLINE Result<std::vector<LogBlock>> visible_blocks(const View& view, const FileSlice& slice, Version version) {
  using Kind = LogBlock::Kind;
  std::vector<LogBlock> visible;
  for (const GroupFile& log : slice.logs) {
    LAKEKIT_TRY(const auto file, view.location.storage->open(view.path_of(log), log.info.size));
    LAKEKIT_TRY(std::vector<LogBlock> blocks, read_log_blocks(file));
    for (LogBlock& block : blocks) {
      if (block.kind == Kind::command) {
        std::erase_if(visible, [&](const LogBlock& earlier) { return earlier.instant == block.target; });
      } else if (block.kind != Kind::torn && block.kind != Kind::captured_changes && !block.is_summary &&
                 block.instant <= version && view.timeline.is_committed(block.instant)) {
        visible.push_back(std::move(block));
      }
    }
  }
  return visible;
}

class PartitionStatistics final : public StatisticsSource {
 public:
  PartitionStatistics(const View& view, const std::vector<FileSlice>& slices) : view_(view), slices_(slices) {}

  size_t size() const override { return slices_.size(); }
  Result<Column> row_counts() override { return Column(); }

  Result<ColumnStatistics> statistics(std::span<const size_t> path, const Type& type) override {
    for (size_t index = 0; index < view_.partition_columns.size(); ++index) {
      if (view_.partition_columns[index] != path[0]) continue;
      ColumnBuilder builder(type);
      for (const FileSlice& slice : slices_) {
        builder.append_value(view_.partition_values.find(slice.partition)->second[index]);
      }
      LAKEKIT_TRY(const Column values, builder.finish());
      // The default partition holds both nulls and empty strings, so its value is unknown.
      if (values.null_count != 0) return ColumnStatistics{.min = values, .max = values};
      return ColumnStatistics{.min = values, .constant = true};
    }
    return ColumnStatistics();
  }

 private:
  const View& view_;
  const std::vector<FileSlice>& slices_;
};

inline uint64_t count_slice_files(const std::vector<FileSlice>& slices) {
  uint64_t count = 0;
  for (const FileSlice& slice : slices) count += slice.base.has_value() + slice.logs.size();
  return count;
}

inline Status prune_partitions(const View& view, const Expr& where, std::vector<FileSlice>& slices) {
  LAKEKIT_TRY(const BoundExpr filter, BoundExpr::bind_filter(where, view.schema));
  if (view.partition_columns.empty() || filter.always_true() || slices.empty()) return {};
  PartitionStatistics statistics(view, slices);
  LAKEKIT_TRY(const Verdicts verdicts, prune(filter, statistics));
  std::vector<FileSlice> kept;
  for_each_set_bit(verdicts.may_match.data(), slices.size(),
                   [&](size_t index) { kept.push_back(std::move(slices[index])); });
  slices = std::move(kept);
  return {};
}

inline std::vector<std::string> columns_read(const Schema& schema, const ScanOptions& options) {
  std::vector<std::string> columns = options.columns;
  for (std::string& column : columns) std::erase(column, '`');
  for (const Field& field : schema.fields()) {
    if (options.columns.empty()) columns.push_back(field.name);
  }
  for (const std::vector<std::string>& path : referenced_paths(options.where)) columns.push_back(path[0]);
  return columns;
}

/// A merge does not spill, so running out of memory has remedies of its own.
inline Error explained(const Error& error, const std::vector<LogBlock>& blocks) {
  if (error.code() != Errc::out_of_memory || blocks.empty()) return error;
  return fail(error.code(), error.message(), ", read fewer columns, or compact the table: the records of ",
              blocks[0].file->path(), " are merged in memory");
}

/// Hands out the files of one slice after another.
struct SliceFiles {
  std::shared_ptr<const View> view;
  std::vector<FileSlice> slices;
  Version version;
  std::vector<std::string> columns;
  size_t next_slice = 0;
  std::vector<ScanFile> ready = {};

  Result<std::optional<ScanFile>> operator()() {
    while (ready.empty()) {
      if (next_slice == slices.size()) return std::nullopt;
      const FileSlice& slice = slices[next_slice++];
      LAKEKIT_TRY(const std::vector<LogBlock> blocks, visible_blocks(*view, slice, version));
      Result<std::vector<ScanFile>> merged = merge_slice(*view, slice, blocks, columns);
      if (!merged) return explained(merged.error(), blocks);
      ready = *std::move(merged);
    }
    ScanFile file = std::move(ready.front());
    ready.erase(ready.begin());
    if (view->settings.drops_partition_columns && !view->partition_columns.empty()) {
      file.constants = view->partition_values.find(slices[next_slice - 1].partition)->second;
    }
    return file;
  }
};

LAKEKIT_INLINE Result<FileScan> plan_scan(const std::shared_ptr<const View>& view, std::vector<FileSlice> slices,
                                          Version version, const ScanOptions& options) {
  FileScan scan{.storage = view->location.storage, .schema = view->schema};
  if (view->settings.drops_partition_columns) scan.constant_columns = view->partition_columns;
  scan.metrics.files_total = count_slice_files(slices);
  LAKEKIT_CHECK(prune_partitions(*view, options.where, slices));
  scan.metrics.files_skipped_by_partition = scan.metrics.files_total - count_slice_files(slices);
  for (const FileSlice& slice : slices) LAKEKIT_CHECK(check_slice(*view, slice, version));
  scan.next_file = SliceFiles{view, std::move(slices), version, columns_read(view->schema, options)};
  return scan;
}

}  // namespace lakekit::detail::hudi
