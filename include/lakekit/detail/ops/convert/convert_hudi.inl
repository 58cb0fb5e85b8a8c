// `convert` of a Hudi table: settled base files as they are, and new files for the rest.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/field_union.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/ops/convert/adoption.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit::detail::converting {

/// Hudi looks for its files only beside a partition's marker, so it never sees what lies here.
inline constexpr std::string_view merged_folder = "delta-data";

/// The rows whose hash of `key` an earlier row has, among the hashes that leave `slice` when divided by `slices`.
inline Result<uint64_t> repeats_in_slice(const HudiSnapshot& table, const ScanOptions& key, uint64_t slice,
                                         uint64_t slices) {
  LAKEKIT_TRY(Scan scan, table.scan(key));
  Buffer hashes;
  while (true) {
    LAKEKIT_TRY(const Batch* batch, scan.next());
    if (!batch) break;
    for (size_t row = 0; row < batch->rows; ++row) {
      uint64_t hash = 0;
      for (const Column& column : batch->columns) hash = xxh3(as_bytes(to_text(column.value_at(row))), hash);
      if (hash % slices == slice) LAKEKIT_CHECK(hashes.append({reinterpret_cast<const uint8_t*>(&hash), sizeof hash}));
    }
  }
  const std::span<uint64_t> all(hashes.as<uint64_t>(), hashes.size() / sizeof(uint64_t));
  std::sort(all.begin(), all.end());
  return static_cast<uint64_t>(all.end() - std::unique(all.begin(), all.end()));
}

class HudiConverter {
 public:
  HudiConverter(Conversion& conversion, HudiSnapshot table)
      : conversion_(conversion), staging_(conversion.staging), table_(std::move(table)) {}

  Status run() {
    LAKEKIT_TRY(TableDefinition definition, keyed_definition());
    definition.partition_by = table_.partition_columns();
    LAKEKIT_CHECK(conversion_.define(hudi::data_schema(table_), std::move(definition)));

    std::vector<Candidate> files = settled_files();
    conversion_.columns = staging_.definition().schema;
    LAKEKIT_CHECK(conversion_.examine(files));
    // After a change of type, say, only Hudi's reader makes the old files fit.
    const bool reuse = std::all_of(files.begin(), files.end(), [&](const Candidate& file) {
      return !file.fault && file.remarks.empty() && union_of(staging_.definition().schema, file.schema);
    });
    if (!reuse) files.clear();
    ScanOptions columns{.resources = conversion_.options.resources};
    for (const Field& field : staging_.definition().schema.fields()) columns.columns.push_back(field.name);
    LAKEKIT_TRY(Scan rest, reuse ? hudi::scan_unsettled(table_, columns) : table_.scan(columns));
    LAKEKIT_CHECK(rewrite(rest));
    if (conversion_.in_place) {
      remark(
          "the two tables share this folder: write to it through one of them only, since Hudi's cleaner and Delta's "
          "vacuum each delete files that the other needs");
    }
    return conversion_.adopt(std::move(files));
  }

 private:
  void remark(std::string line) { conversion_.result.remarks.push_back(std::move(line)); }

  Result<uint64_t> count_repeats(const std::vector<std::string>& key) const {
    const ScanOptions columns{.columns = key, .resources = conversion_.options.resources};
    LAKEKIT_TRY(const uint64_t rows, table_.count({.resources = columns.resources}));
    const uint64_t slices = rows * sizeof(uint64_t) / memory_share(256 << 20, 8) + 1;
    uint64_t repeats = 0;
    for (uint64_t slice = 0; slice < slices; ++slice) {
      LAKEKIT_TRY(const uint64_t more, repeats_in_slice(table_, columns, slice, slices));
      repeats += more;
    }
    return repeats;
  }

  /// Hudi's key, with the partition's fields if they tell rows apart that it does not.
  Result<std::vector<std::string>> table_key(const hudi::Keying& keying, const Schema& schema) {
    std::vector<std::string> wider = keying.key;
    for (const std::string& name : keying.partition_fields) {
      if (schema.find(name) && std::count(wider.begin(), wider.end(), name) == 0) wider.push_back(name);
    }
    LAKEKIT_TRY(const uint64_t repeats, count_repeats(keying.key));
    LAKEKIT_TRY(const uint64_t left, repeats == 0 || wider == keying.key ? repeats : count_repeats(wider));
    if (left > 0) remark(concat(left, " rows repeat another's key; an upsert of such a key leaves one row"));
    if (left == repeats) return keying.key;
    remark(concat("the key is (", join(wider, ", "), "), since some of Hudi's keys are in more than one partition"));
    return wider;
  }

  Result<TableDefinition> keyed_definition() {
    const hudi::Keying keying = hudi::keying_of(table_);
    const Schema schema = hudi::data_schema(table_);
    const auto is_column = [&](const std::string& name) { return schema.find(name).has_value(); };
    if (keying.key.empty()) return TableDefinition{};
    if (!std::all_of(keying.key.begin(), keying.key.end(), is_column)) {
      remark(
          concat("the table has no key, since Hudi's (", join(keying.key, ", "), ") is not made of top-level columns"));
      return TableDefinition{};
    }
    TableDefinition definition;
    LAKEKIT_TRY(definition.key, table_key(keying, schema));
    if (!keying.ordering.empty() && is_column(keying.ordering[0])) definition.ordering = keying.ordering[0];
    if (keying.ordering.size() > (definition.ordering.empty() ? 0 : 1)) {
      remark(concat("upserts order by one top-level column at most, not by (", join(keying.ordering, ", "), ')'));
    }
    return definition;
  }

  std::vector<Candidate> settled_files() const {
    std::vector<Candidate> files;
    for (const DataFile& file : hudi::settled_files(table_)) {
      files.push_back({.info = {.name = file.path, .size = file.size, .modified = file.modified}});
      for (size_t i = 0; i < file.partition_values.size(); ++i) {
        files.back().partition_values.emplace_back(staging_.definition().metadata.partition_columns[i],
                                                   delta::partition_text(file.partition_values[i]));
      }
    }
    return files;
  }

  Status rewrite(Scan& rows) {
    LAKEKIT_TRY(const Snapshot table, staging_.view());
    auto beside = std::make_shared<snapshot::SnapshotState>(table.state());
    beside->location.path = table.state().location.file(merged_folder);
    LAKEKIT_TRY(const auto checks, writing::RowChecks::make(table));
    LAKEKIT_TRY(auto writer, writing::DataWriter::open(Snapshot(beside), {.durability = conversion_.options.durability,
                                                                          .resources = conversion_.options.resources}));
    while (true) {
      LAKEKIT_TRY(const Batch* batch, rows.next());
      if (!batch) break;
      LAKEKIT_TRY(const Batch conformed, checks.conform(*batch, nullptr));
      LAKEKIT_CHECK(writer.write(conformed));
      conversion_.result.rows_rewritten += batch->rows;
    }
    conversion_.result.rows += conversion_.result.rows_rewritten;
    LAKEKIT_TRY(auto adds, writer.finish());
    for (delta::AddFile& add : adds) {
      add.path = concat(merged_folder, '/', add.path);
      staging_.own(table.state().location.file(percent_decode(add.path)));
    }
    return staging_.stage({.actions = {.adds = std::move(adds)}});
  }

  Conversion& conversion_;
  txn::Staging& staging_;
  HudiSnapshot table_;
};

LAKEKIT_INLINE Status convert_hudi_table(Conversion& conversion) {
  if (conversion.options.partition_by.size() > 0) {
    return fail(Errc::invalid_argument, conversion.folder.path, ": a Hudi table says itself how it is partitioned");
  }
  LAKEKIT_TRY(HudiSnapshot table,
              HudiSnapshot::open(conversion.folder.path,
                                 {.storage = conversion.folder.storage, .resources = conversion.options.resources}));
  return HudiConverter(conversion, std::move(table)).run();
}

}  // namespace lakekit::detail::converting
