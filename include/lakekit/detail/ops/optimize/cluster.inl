// Rewriting the files of one partition along a Z-order curve.
//
// The sort is by distribution: a sample fixes the cells of the curve, and rows go into a bucket for each, which spills
// if it must. A bucket that is still large is split in the same way. A scan skips nothing smaller than a page, so
// within a cell of a fraction of a page the rows keep their old order, in which they usually compress better.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/ops/optimize/cluster.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::optimizing {

inline constexpr uint64_t cell_rows = 8192;
inline constexpr uint64_t most_first_cells = 1024;

/// Takes one row, at a place that looks random, from each stretch of `stride` rows.
class Sampler {
 public:
  Sampler(const std::vector<CurveColumn>& columns, uint64_t stride) : columns_(columns), stride_(stride) {
    for (const CurveColumn& column : columns) builders_.emplace_back(column.type);
  }

  /// `positions[i]` is where `rows` has the top-level column that holds column `i`.
  Status add(const Batch& rows, std::span<const size_t> positions) {
    std::vector<size_t> picked;
    for (; next_row() < seen_ + rows.rows; ++taken_) picked.push_back(static_cast<size_t>(next_row() - seen_));
    seen_ += rows.rows;
    for (size_t index = 0; index < columns_.size(); ++index) {
      LAKEKIT_TRY(const Column values, values_in(rows.columns[positions[index]], columns_[index]));
      for (const size_t row : picked) {
        if (values.type.layout() == Layout::bytes && !values.is_null(row)) {
          builders_[index].append_bytes(values.bytes_at(row).substr(0, ranked_bytes));
        } else {
          builders_[index].append_rows(values, row, 1);
        }
      }
    }
    return {};
  }

  Result<Batch> finish() {
    Batch sample{.rows = static_cast<size_t>(taken_)};
    for (ColumnBuilder& builder : builders_) {
      LAKEKIT_TRY(sample.columns.emplace_back(), builder.finish());
    }
    return sample;
  }

 private:
  uint64_t next_row() const {
    const uint64_t mixed = taken_ * taken_ * 0x9e3779b97f4a7c15;
    return taken_ * stride_ + (mixed >> 32) % stride_;
  }

  const std::vector<CurveColumn>& columns_;
  const uint64_t stride_;
  std::vector<ColumnBuilder> builders_;
  uint64_t seen_ = 0;
  uint64_t taken_ = 0;
};

/// The live rows, by the files' statistics if they all have some, and else by reading `columns`.
inline Result<uint64_t> count_rows(txn::Staging& staging, const Files& files, const std::vector<std::string>& columns) {
  uint64_t rows = 0;
  for (const delta::AddFile& file : files) {
    if (const std::optional<uint64_t> count = delta::live_record_count(file)) {
      rows += *count;
      continue;
    }
    LAKEKIT_CHECK(read_rows(staging, {file}, columns, [&](const Batch& batch) {
      rows += batch.rows;
      return Status();
    }));
  }
  return rows;
}

struct Sample {
  Batch values;
  uint64_t all_rows = 0;
};

inline Result<Sample> take_sample(txn::Staging& staging, const Files& files, const std::vector<CurveColumn>& columns,
                                  uint64_t file_count) {
  LAKEKIT_TRY(const Snapshot snapshot, staging.view());
  std::vector<std::string> names;
  std::vector<size_t> positions;
  for (const CurveColumn& column : columns) {
    const std::string& name = snapshot.schema()[column.path[0]].name;
    positions.push_back(static_cast<size_t>(std::find(names.begin(), names.end(), name) - names.begin()));
    if (positions.back() == names.size()) names.push_back(name);
  }
  LAKEKIT_TRY(const uint64_t rows, count_rows(staging, files, names));
  const uint64_t affordable = memory_share(256 << 20, 4) / (ranked_bytes * columns.size()) + 1;
  const uint64_t wanted = std::min(affordable, std::clamp<uint64_t>(file_count, 64, 4096) * 256);
  Sampler sampler(columns, std::max<uint64_t>(rows / wanted, 1));
  LAKEKIT_CHECK(read_rows(staging, files, names, [&](const Batch& batch) { return sampler.add(batch, positions); }));
  LAKEKIT_TRY(Batch values, sampler.finish());
  return Sample{std::move(values), rows};
}

/// Rows, by the stretch of the curve that they lie on.
class Cells {
 public:
  /// `cuts` are the first keys of all cells but the first.
  Cells(const delta::TableLocation& table, Curve& curve, std::vector<uint64_t> cuts, size_t memory_bytes)
      : table_(table),
        curve_(curve),
        cuts_(std::move(cuts)),
        memory_bytes_(memory_bytes),
        extents_(cuts_.size() + 1),
        buckets_(table.storage, table.path, memory_bytes) {}

  Status add(const Batch& rows) {
    LAKEKIT_TRY(const auto keys, curve_.keys(rows));
    cell_of_.resize(keys.size());
    cuts_.count_at_most(keys, cell_of_.data());
    for (size_t row = 0; row < keys.size(); ++row) {
      Extent& extent = extents_[cell_of_[row]];
      extent = {std::min(extent.least, keys[row]), std::max(extent.greatest, keys[row])};
    }
    return buckets_.add(rows, cell_of_);
  }

  /// Writes the rows of one cell, in the order of the curve.
  Status drain(uint32_t cell, writing::DataWriter& writer) {
    const uint64_t count = buckets_.rows_in(cell);
    if (count <= 2 * cell_rows || extents_[cell].least == extents_[cell].greatest) {
      return buckets_.read(cell, [&](const Batch& rows) { return writer.write(rows); });
    }
    Cells finer(table_, curve_, finer_cuts(extents_[cell], count), memory_bytes_ / 2);
    LAKEKIT_CHECK(buckets_.read(cell, [&](const Batch& rows) { return finer.add(rows); }));
    for (uint32_t part = 0; part <= finer.cuts_.size(); ++part) LAKEKIT_CHECK(finer.drain(part, writer));
    return {};
  }

 private:
  struct Extent {
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
  };

  /// Cuts by the first few bits in which the keys differ.
  static std::vector<uint64_t> finer_cuts(Extent extent, uint64_t rows) {
    const auto differing = static_cast<unsigned>(std::bit_width(extent.least ^ extent.greatest));
    const unsigned shift =
        differing - std::min({differing, static_cast<unsigned>(std::bit_width(rows / cell_rows)), 8u});
    std::vector<uint64_t> cuts;
    for (uint64_t part = extent.least >> shift; part < extent.greatest >> shift; ++part) {
      cuts.push_back((part + 1) << shift);
    }
    return cuts;
  }

  const delta::TableLocation& table_;
  Curve& curve_;
  const Steps cuts_;
  const size_t memory_bytes_;
  std::vector<Extent> extents_;
  writing::Buckets buckets_;
  std::vector<uint32_t> cell_of_;
};

/// `file_cuts`, with more cuts inside each file so that most cells need no second split.
inline std::vector<uint64_t> first_cuts(std::span<const uint64_t> keys, std::span<const uint64_t> file_cuts,
                                        uint64_t rows) {
  const uint64_t cells = std::min(rows / cell_rows, most_first_cells);
  std::vector<uint64_t> cuts;
  auto start = keys.begin();
  for (size_t file = 0; file <= file_cuts.size(); ++file) {
    const auto end = file < file_cuts.size() ? std::lower_bound(start, keys.end(), file_cuts[file]) : keys.end();
    const std::span<const uint64_t> inside(start, end);
    cut_at_cells(inside, (cells * inside.size() + keys.size() / 2) / keys.size(), cuts);
    if (file < file_cuts.size()) cuts.push_back(file_cuts[file]);
    start = end;
  }
  return cuts;
}

LAKEKIT_INLINE Result<Files> cluster(txn::Staging& staging, const Files& files, const std::vector<CurveColumn>& columns,
                                     uint64_t target_size) {
  const uint64_t file_count =
      std::min<uint64_t>((std::max<uint64_t>(total_size(files), 1) - 1) / target_size + 1, 1 << 24);
  LAKEKIT_TRY(Sample sample, take_sample(staging, files, columns, file_count));
  if (sample.values.rows == 0) return Files();  // the first row is always in the sample
  LAKEKIT_TRY(Curve curve, Curve::fit(columns, std::exchange(sample.values, {})));
  std::vector<uint64_t> file_cuts;
  cut_at_cells(curve.sample_keys(), file_count, file_cuts);
  const std::vector<uint64_t> cuts = first_cuts(curve.sample_keys(), file_cuts, sample.all_rows);

  Cells cells(staging.location(), curve, cuts, memory_share(256 << 20, 5));
  LAKEKIT_CHECK(read_rows(staging, files, {}, [&](const Batch& rows) { return cells.add(rows); }));

  // Files end at the cuts. The size limit is for rows that no cut can part, since their keys are equal.
  const uint64_t size_limit = std::clamp<uint64_t>(target_size, 256 << 10, UINT64_MAX / 4) * 4;
  LAKEKIT_TRY(auto writer, staging.open_writer({.target_file_size = size_limit, .data_change = false}));
  Files written;
  for (uint32_t cell = 0; cell <= cuts.size(); ++cell) {
    LAKEKIT_CHECK(cells.drain(cell, writer));
    if (cell < cuts.size() && !std::binary_search(file_cuts.begin(), file_cuts.end(), cuts[cell])) continue;
    LAKEKIT_TRY(Files finished, staging.finish_writer(writer));
    std::move(finished.begin(), finished.end(), std::back_inserter(written));
  }
  return written;
}

}  // namespace lakekit::detail::optimizing
