// Rewriting a table's files into fewer, better ones.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/optimize.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/ops/optimize/cluster.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"

namespace lakekit::detail::optimizing {

/// What is to be done to each partition.
struct Job {
  PackingRule packing = {};
  std::vector<CurveColumn> columns = {};
  std::string layout = {};
};

/// Clustering pays only through the files' statistics, so a column without them is refused.
inline Status add_curve_column(const delta::Definition& table, std::string_view name, Job& job) {
  LAKEKIT_TRY(CurveColumn column, find_curve_column(table.schema, name));
  const auto same_path = [&](const auto& other) { return other.path == column.path; };
  const std::vector<delta::StatisticsLeaf> leaves = delta::statistics_leaves(table);
  const char* fault = nullptr;
  if (std::any_of(job.columns.begin(), job.columns.end(), same_path)) {
    fault = "it is named twice";
  } else if (table.is_partition_field(column.path[0])) {
    fault = "it is a partition column, which has one value in each file already";
  } else if (std::none_of(leaves.begin(), leaves.end(), same_path)) {
    fault = "the table keeps no statistics for it; add it to delta.dataSkippingStatsColumns";
  }
  if (fault) return fail(Errc::invalid_argument, "cannot Z-order by ", quote(name), ": ", fault);
  job.columns.push_back(std::move(column));
  return {};
}

inline Result<Job> job_for(const Snapshot& snapshot, const OptimizeOptions& options) {
  if (options.zorder.size() > max_curve_columns) {
    return fail(Errc::invalid_argument, "cannot Z-order by ", options.zorder.size(), " columns; name at most ",
                max_curve_columns);
  }
  const delta::Definition& table = *snapshot.state().definition;
  Job job;
  job.packing = {.target_size = delta::target_file_size(*snapshot.state().definition, options.target_size),
                 .keep_clustered = options.target_size == 0};
  std::vector<std::string> physical_names;
  for (const std::string& name : options.zorder) {
    LAKEKIT_CHECK(add_curve_column(table, name, job));
    physical_names.push_back(join(delta::leaf_at(table, job.columns.back().path).names, "."));
  }
  job.layout = layout_text(job.packing.target_size, physical_names);
  return job;
}

inline Result<Files> rewrite(txn::Staging& staging, const Files& old_files, const Job& job) {
  if (job.columns.empty()) return pack_by_copying(staging, old_files, job.packing.target_size);
  LAKEKIT_TRY(Files new_files, cluster(staging, old_files, job.columns, job.packing.target_size));
  const std::string run = Uuid::random().to_string().substr(0, 8);
  for (delta::AddFile& file : new_files) {
    file.tags = {{std::string(layout_tag), job.layout}, {std::string(run_tag), run}};
  }
  return new_files;
}

/// The files to rewrite, for each partition that has some. `memory` is charged for them and their commit.
inline Result<std::vector<Files>> choose_files(const Snapshot& snapshot, const Expr& where, const Job& job,
                                               Reservation& memory) {
  LAKEKIT_TRY(auto matched, snapshot::match_files(snapshot, where));
  Files all;
  all.reserve(matched.size());
  for (snapshot::MatchedFile& file : matched) all.push_back(std::move(file.add));
  matched = std::vector<snapshot::MatchedFile>();
  LAKEKIT_TRY(std::vector<Files> partitions, group_by_partition(*snapshot.state().definition, std::move(all)));
  uint64_t bytes = 0;
  for (Files& files : partitions) {
    files = job.columns.empty() ? files_to_pack(std::move(files), job.packing)
                                : files_to_cluster(std::move(files), job.layout, job.packing.target_size);
    files.shrink_to_fit();
    bytes += snapshot::copies_in_commit * snapshot::listed_size(files);
  }
  std::erase_if(partitions, [](const Files& files) { return files.empty(); });
  const Status charged = snapshot::charge_list(memory, bytes, snapshot.state().location);
  if (charged) return partitions;
  return fail(Errc::out_of_memory, charged.error().message(), ", or optimize a part at a time with --where");
}

inline std::string json_list(std::span<const std::string> texts) {
  std::string out;
  json::Writer writer(out);
  writer.begin_array();
  for (const std::string& text : texts) writer.string(text);
  writer.end_array();
  return out;
}

/// Only the removed files count as read, so rivals that add rows or change other files are no conflict.
inline Status optimize_in(txn::Staging& staging, const OptimizeOptions& options, Reservation& memory,
                          OptimizeReport& done) {
  LAKEKIT_TRY(const Snapshot snapshot, staging.view());
  LAKEKIT_TRY(const Job job, job_for(snapshot, options));
  LAKEKIT_TRY(const std::vector<Files> partitions, choose_files(snapshot, options.where, job, memory));
  txn::Change change{.operation = "OPTIMIZE"};
  for (const Files& old_files : partitions) {
    LAKEKIT_TRY(Files new_files, rewrite(staging, old_files, job));
    done.bytes_removed += total_size(old_files);
    done.bytes_added += total_size(new_files);
    for (const delta::AddFile& file : old_files) {
      change.actions.removes.push_back(delta::removal_of(file, staging.now_millis(), false));
    }
    for (delta::AddFile& file : new_files) {
      done.rows += static_cast<uint64_t>(delta::record_count(file.stats).value_or(0));
      change.actions.adds.push_back(std::move(file));
    }
  }
  done.files_removed = change.actions.removes.size();
  done.files_added = change.actions.adds.size();
  if (done.files_removed == 0) return {};

  std::vector<std::string> predicates;
  if (!options.where.empty()) predicates.push_back(options.where.to_string());
  change.parameters = {{"predicate", json_list(predicates)}, {"zOrderBy", json_list(options.zorder)}};
  change.metrics = {{"numRemovedFiles", done.files_removed},
                    {"numRemovedBytes", done.bytes_removed},
                    {"numAddedFiles", done.files_added},
                    {"numAddedBytes", done.bytes_added}};
  return staging.stage(std::move(change));
}

}  // namespace lakekit::detail::optimizing

namespace lakekit {

LAKEKIT_INLINE Result<OptimizeReport> optimize(Table& table, const OptimizeOptions& options) {
  const detail::BudgetScope scope(table.options().resources.memory);
  OptimizeReport done;
  detail::Reservation memory;
  const auto attempt = [&](Transaction& transaction) {
    done = {};
    memory = {};
    return detail::optimizing::optimize_in(detail::txn::Staging::of(transaction), options, memory, done);
  };
  LAKEKIT_TRY(done.version, table.transact(attempt));
  return done;
}

}  // namespace lakekit
