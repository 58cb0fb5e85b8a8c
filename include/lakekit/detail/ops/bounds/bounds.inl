// The bounds of each file, as rows.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/ops/bounds.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/ops/dataset/open_dataset.hpp"
#include "lakekit/detail/parquet/read/audit.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit {
namespace detail::bounds {

inline std::string dotted_name(const Schema& schema, const FieldPath& path) {
  std::vector<std::string> names;
  std::span<const Field> fields = schema.fields();
  for (const size_t index : path) {
    names.push_back(fields[index].name);
    fields = fields[index].type.fields();
  }
  return join(names, ".");
}

inline Status add_from_log(const snapshot::SnapshotState& state, BatchBuilder& rows) {
  const std::vector<delta::StatisticsLeaf> leaves = delta::statistics_leaves(*state.definition);
  return state.files.for_each([&](const delta::AddFile& add) {
    json::Reader reader(add.stats);
    const json::Node stats = json::read_node(reader);
    for (const delta::StatisticsLeaf& leaf : leaves) {
      const auto stated = [&](std::string_view section) {
        const json::Node* node = &stats[section];
        for (const std::string& name : leaf.names) node = &(*node)[name];
        return node;
      };
      const auto text = [](const json::Node* node) { return node->has_value() ? Value(node->text) : Value(); };
      const std::optional<int64_t> nulls = stated("nullCount")->integer();
      const Value row[] = {percent_decode(add.path), dotted_name(state.definition->schema, leaf.path),
                           text(stated("minValues")), text(stated("maxValues")), nulls ? Value(*nulls) : Value()};
      rows.append_row(row);
    }
    return Status();
  });
}

inline Status add_from_footer(const std::string& name, const std::string& path, const ParquetReadOptions& options,
                              BatchBuilder& rows) {
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(path, options));
  for (const FooterStatistics& column : footer_statistics(reader)) {
    const Value row[] = {name, dotted_name(reader.schema(), column.path), bound_text(column.min),
                         bound_text(column.max), column.null_count ? Value(*column.null_count) : Value()};
    rows.append_row(row);
  }
  return {};
}

}  // namespace detail::bounds

LAKEKIT_INLINE Result<Batch> file_bounds(std::string_view path, const DatasetOptions& options) {
  using detail::dataset::DatasetKind;
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(const auto found, detail::dataset::find_dataset(path, options.storage));
  LAKEKIT_TRY(const std::unique_ptr<Dataset> dataset, open_dataset(path, options));
  LAKEKIT_TRY(const Schema schema, Schema::parse("path string, column string, min string, max string, nulls long"));
  BatchBuilder rows(schema);
  if (found.kind == DatasetKind::delta) {
    LAKEKIT_CHECK(detail::bounds::add_from_log(static_cast<const Snapshot&>(*dataset).state(), rows));
    return rows.finish();
  }
  LAKEKIT_TRY(const std::vector<DataFile> files, dataset->files());
  for (const DataFile& file : files) {
    const bool in_table = found.kind == DatasetKind::hudi;
    if (in_table && !file.path.ends_with(".parquet")) continue;
    LAKEKIT_CHECK(detail::bounds::add_from_footer(file.path,
                                                  in_table ? detail::join_path(found.path, file.path) : found.path,
                                                  {.storage = found.storage, .resources = options.resources}, rows));
  }
  return rows.finish();
}

}  // namespace lakekit
