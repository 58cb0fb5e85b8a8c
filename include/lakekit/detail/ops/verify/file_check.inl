// Checking a data file.
#pragma once

#include <cmath>
#include <tuple>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/verify/file_check.hpp"
#include "lakekit/detail/parquet/read/file/pages.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::verifying {

LAKEKIT_INLINE Status check_present(const delta::TableLocation& table, const delta::AddFile& add) {
  LAKEKIT_TRY(const std::string path, delta::resolve_path(table, add.path));
  LAKEKIT_TRY(const std::optional<FileInfo> file, table.storage->stat(path));
  if (!file) return fail(Errc::not_found, path, ": the file is missing");
  if (file->size != static_cast<uint64_t>(add.size)) {
    return fail(Errc::corrupt, path, ": the file has ", file->size, " bytes, and the log says ", add.size);
  }
  if (add.deletion_vector) LAKEKIT_CHECK(snapshot::read_deletion_vector(table, *add.deletion_vector));
  return {};
}

/// The rows of a column's least and greatest values.
struct Extremes {
  std::optional<size_t> least = std::nullopt;
  size_t greatest = 0;
  bool has_nan = false;
};

template <class ValueAt>
Extremes find_extremes(const Column& column, ValueAt value_at) {
  Extremes found;
  decltype(value_at(0)) low = {};
  decltype(value_at(0)) high = {};
  for (size_t row = 0; row < column.length; ++row) {
    if (column.is_null(row)) continue;
    const auto value = value_at(row);
    if constexpr (std::is_floating_point_v<decltype(value)>) {
      found.has_nan |= std::isnan(value);
      if (std::isnan(value)) continue;
    }
    const bool first = !found.least;
    if (first || value < low) std::tie(low, found.least) = std::pair(value, row);
    if (first || high < value) std::tie(high, found.greatest) = std::pair(value, row);
  }
  return found;
}

inline Extremes extremes_of(const Column& column) {
  const Layout layout = column.type.layout();
  if (layout == Layout::bits)
    return find_extremes(column, [&](size_t row) { return get_bit(column.values.data(), row); });
  if (layout == Layout::bytes || layout == Layout::fixed) {
    return find_extremes(column, [&](size_t row) { return column.bytes_at(row); });
  }
  if (!is_numeric_layout(layout)) return {};
  return visit_numeric(layout, [&]<class T>(T) {
    return find_extremes(column, [&](size_t row) { return column.values.as<T>()[row]; });
  });
}

LAKEKIT_INLINE Status observe(const Batch& batch, FooterStatistics& seen) {
  Column column = batch.columns[seen.path[0]];
  for (const size_t index : std::span(seen.path).subspan(1)) {
    LAKEKIT_TRY(column, field_of(column, index));
  }
  *seen.null_count += static_cast<int64_t>(column.null_count);
  const auto [least, greatest, has_nan] = extremes_of(column);
  seen.may_hold_nan |= has_nan;
  if (!least) return {};
  if (seen.min.is_null() || compare(column.value_at(*least), seen.min) < 0) seen.min = column.value_at(*least);
  if (seen.max.is_null() || compare(column.value_at(greatest), seen.max) > 0) seen.max = column.value_at(greatest);
  return {};
}

/// Reads each page and checks its CRC, without decoding its values.
inline Status check_pages(const pq_read::File& file) {
  pq_read::Workspace workspace;
  pq_read::PageCursor pages;
  Buffer body;
  const auto check_chunk = [&](pq_read::ChunkId id) -> Status {
    LAKEKIT_CHECK(pages.open(file, id, workspace));
    for (int64_t values = file.chunk(id).num_values; values > 0 && !pages.at_end();) {
      LAKEKIT_CHECK(pages.advance());
      if (pages.header().crc) LAKEKIT_CHECK(pages.read_body(body));
      if (pages.header().type != pq::PageType::dictionary) values -= pages.header().num_values;
    }
    return {};
  };
  for (size_t group = 0; group < file.metadata().row_groups.size(); ++group) {
    for (size_t leaf = 0; leaf < file.tree().leaves.size(); ++leaf) {
      if (const Status sound = check_chunk({group, leaf}); !sound) return pages.locate(sound.error());
    }
  }
  return {};
}

/// The columns' bounds and null counts: the footer's, or with `deep` the true ones.
inline Result<std::vector<FooterStatistics>> examine(const ParquetReader& file, bool deep, const Resources& resources) {
  LAKEKIT_CHECK(check_indexes(file));
  std::vector<FooterStatistics> columns = footer_statistics(file);
  for (FooterStatistics& column : columns) {
    // A footer's string bounds may be cut, and it only guesses at NaN.
    if (deep || column.min.type().layout() == Layout::bytes) column.min = {};
    if (deep || column.max.type().layout() == Layout::bytes) column.max = {};
    if (deep) column.null_count = 0;
    column.may_hold_nan = false;
  }
  if (!deep) {
    LAKEKIT_CHECK(check_pages(*file.file()));
    return columns;
  }
  LAKEKIT_TRY(Scan scan, file.scan({.resources = resources}));
  while (true) {
    LAKEKIT_TRY(const Batch* batch, scan.next());
    if (!batch) return columns;
    for (FooterStatistics& column : columns) LAKEKIT_CHECK(observe(*batch, column));
  }
}

LAKEKIT_INLINE Status check_parquet(const Location& location, bool deep, const Resources& resources) {
  LAKEKIT_TRY(auto opened, location.storage->open(location.path));
  LAKEKIT_TRY(const ParquetReader file, ParquetReader::open(std::move(opened), {.resources = resources}));
  LAKEKIT_CHECK(examine(file, deep, resources));
  return {};
}

/// The path in `to` of the column that has `path` in `from`, by names.
inline std::optional<FieldPath> same_column(const Schema& from, const FieldPath& path, const Schema& to) {
  FieldPath found;
  std::span<const Field> from_fields = from.fields();
  std::span<const Field> to_fields = to.fields();
  for (const size_t index : path) {
    const std::optional<size_t> match = find_field(to_fields, from_fields[index].name, index);
    if (!match) return std::nullopt;
    found.push_back(*match);
    from_fields = from_fields[index].type.fields();
    to_fields = to_fields[*match].type.fields();
  }
  return found;
}

/// Empty if the one row of `claimed` can be true of the column.
inline std::string contradiction(const ColumnStatistics& claimed, const FooterStatistics& seen, const Type& type) {
  const auto known = [](const Column& column) { return column.length == 1 && !column.is_null(0); };
  const auto beyond = [&](const Column& bound, const Value& value, int side) {
    if (!known(bound) || value.is_null()) return false;
    const Result<Value> converted = cast(value, type);
    const Value limit = bound.value_at(0);
    return converted && !std::isnan(limit.real()) && compare(*converted, limit) * side > 0;
  };
  if (beyond(claimed.min, seen.min, -1))
    return concat("holds ", quote(to_text(seen.min)), ", below its minimum in the log");
  if (beyond(claimed.max, seen.max, 1))
    return concat("holds ", quote(to_text(seen.max)), ", above its maximum in the log");
  if (known(claimed.nan_count) && seen.may_hold_nan) return "holds NaN, which the log denies";
  if (known(claimed.null_count) && seen.null_count && claimed.null_count.value_at(0).integer() != *seen.null_count) {
    return concat("has ", *seen.null_count, " nulls, and the log says ", claimed.null_count.value_at(0).integer());
  }
  return {};
}

inline Result<std::string> first_false_statistic(const delta::Definition& table, const delta::AddFile& add,
                                                 const Schema& stored, std::span<const FooterStatistics> columns) {
  LAKEKIT_TRY(const Column stats, repeat(Value(add.stats), 1));
  for (const FooterStatistics& seen : columns) {
    const std::optional<FieldPath> path = same_column(stored, seen.path, table.physical);
    if (!path || table.is_partition_field(path->front())) continue;
    const delta::StatisticsLeaf leaf = delta::leaf_at(table, *path);
    LAKEKIT_TRY(const ColumnStatistics claimed, snapshot::parse_statistics(stats, leaf));
    const std::string wrong = contradiction(claimed, seen, leaf.type);
    if (!wrong.empty()) return concat("column ", quote(join(leaf.names, ".")), ' ', wrong);
  }
  return std::string();
}

LAKEKIT_INLINE Result<FileVerdict> check_file(const Snapshot& snapshot, const delta::AddFile& add, bool deep) {
  const snapshot::SnapshotState& state = snapshot.state();
  LAKEKIT_CHECK(check_present(state.location, add));
  LAKEKIT_TRY(const ScanFile described, snapshot::scan_file_of(state.location, *state.definition, add));
  LAKEKIT_TRY(auto opened, state.location.storage->open(described.path, described.size));
  LAKEKIT_TRY(const ParquetReader file, ParquetReader::open(std::move(opened), {.resources = state.resources}));
  LAKEKIT_TRY(const std::vector<FooterStatistics> columns, examine(file, deep, state.resources));
  FileVerdict verdict{file.rows()};
  if (described.deleted && !described.deleted->empty() && described.deleted->maximum() >= verdict.rows) {
    return fail(Errc::corrupt, described.path, ": its deletion vector lists a row past its last");
  }
  const std::optional<int64_t> claimed_rows = delta::record_count(add.stats);
  if (claimed_rows && static_cast<uint64_t>(*claimed_rows) != verdict.rows) {
    verdict.false_statistic = concat("it has ", verdict.rows, " rows, and the log says ", *claimed_rows);
  } else if (!described.deleted) {  // else the statistics may leave out the deleted rows
    LAKEKIT_TRY(verdict.false_statistic, first_false_statistic(*state.definition, add, file.schema(), columns));
  }
  return verdict;
}

}  // namespace lakekit::detail::verifying
