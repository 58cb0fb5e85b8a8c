// Reading checkpoints.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/actions/action_json.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "lakekit/detail/snapshot/checkpoint/column_json.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::snapshot {

inline Result<ParquetReader> open_checkpoint_file(const delta::TableLocation& table, const std::string& path) {
  LAKEKIT_TRY(auto file, table.storage->open(path));
  return ParquetReader::open(std::move(file));
}

inline Status read_columns(const ParquetReader& reader, std::vector<std::string> columns, const TakeBatch& take) {
  if (columns.empty()) return {};
  LAKEKIT_TRY(Scan scan, reader.scan({.columns = std::move(columns)}));
  return for_each_batch(scan, take);
}

/// Decodes the actions of the kinds in `names`, which are joined by commas, and hands them over a batch at a time.
inline Status read_action_columns(const ParquetReader& reader, std::string_view names, delta::Actions& actions,
                                  const std::function<Status()>& after_batch) {
  std::vector<std::string> columns;
  for (const std::string_view name : split(names, ',')) {
    if (reader.schema().find(name)) columns.emplace_back(name);
  }
  return read_columns(reader, columns, [&](const Batch& batch) -> Status {
    std::string text;
    for (size_t i = 0; i < columns.size(); ++i) {
      const Column& column = batch.columns[i];
      for (size_t row = 0; row < column.length && column.null_count < column.length; ++row) {
        if (column.is_null(row)) continue;
        text.clear();
        json::Writer writer(text);
        write_row(writer, column, row);
        if (text == "{}") continue;
        json::Reader parser(text);
        delta::read_action(parser, columns[i], actions);
        if (parser.failed()) return fail(Errc::corrupt, batch.schema[i].name, " is malformed: ", parser.fault());
      }
    }
    return after_batch();
  });
}

/// `column` as `type`: a struct's fields are picked by name, and those that it lacks are null.
inline Result<Column> conform(const Column& column, const Type& type) {
  if (type.id() != TypeId::structure || column.type.id() != TypeId::structure) return cast(column, type);
  Column result{type, column.length, column.null_count, column.validity};
  for (const Field& field : type.fields()) {
    const std::optional<size_t> index = find_member(column.type, field.name);
    LAKEKIT_TRY(Column child,
                index ? conform(column.children[*index], field.type) : repeat(Value::null(field.type), column.length));
    result.children.push_back(std::move(child));
  }
  return result;
}

/// Fills in missing JSON statistics from `stats_parsed`.
inline Result<Column> with_struct_statistics(const Column& stats, const Column& parsed) {
  ColumnBuilder merged(TypeId::string);
  std::string text;
  for (size_t row = 0; row < stats.length; ++row) {
    if (!stats.is_null(row) || parsed.is_null(row)) {
      merged.append_rows(stats, row, 1);
      continue;
    }
    text.clear();
    json::Writer writer(text);
    write_row(writer, parsed, row);
    merged.append_bytes(text);
  }
  return merged.finish();
}

/// `batch` has a column for each of `fields`, the first of which is the path.
inline Result<Column> adds_in_batch(const Batch& batch, const std::vector<Field>& fields) {
  Column stored{Type::structure(fields), batch.rows};
  stored.children = batch.columns;
  const Column& paths = batch.columns[0];
  if (paths.null_count != 0) {
    LAKEKIT_TRY(stored, filter(stored, paths.validity.data()));
  }
  LAKEKIT_TRY(Column adds, conform(stored, add_type()));
  if (adds.children[AddField::size].null_count != 0) return fail(Errc::corrupt, "an add has no size");
  if (fields.back().name == "stats_parsed") {
    Column& stats = adds.children[AddField::stats];
    LAKEKIT_TRY(stats, with_struct_statistics(stats, stored.children.back()));
  }
  return adds;
}

using AddVisitor = std::function<void(Column adds)>;

/// The fields of `add_type()` that the file has, then `stats_parsed` if `with_parsed`.
inline Status scan_adds(const ParquetReader& reader, std::span<const Field> stored, bool with_parsed,
                        const AddVisitor& visit) {
  std::vector<Field> fields;
  for (const Field& wanted : add_type().fields()) {
    if (const std::optional<size_t> found = find_field(stored, wanted.name)) fields.push_back(stored[*found]);
  }
  if (with_parsed) fields.push_back(stored[*find_field(stored, "stats_parsed")]);
  std::vector<std::string> columns;
  for (const Field& field : fields) columns.push_back("add." + field.name);
  return read_columns(reader, columns, [&](const Batch& batch) -> Status {
    if (batch.columns[0].null_count == batch.rows) return {};
    LAKEKIT_TRY(Column adds, adds_in_batch(batch, fields));
    visit(std::move(adds));
    return {};
  });
}

/// Reads each file of a checkpoint, then its sidecars if a visitor wants file actions.
class CheckpointWalk {
 public:
  CheckpointWalk(const delta::TableLocation& table, const delta::CheckpointFiles& checkpoint) : table_(table) {
    for (const std::string& name : checkpoint.names) paths_.push_back(table.log_file(name));
  }

  /// `names` are the kinds of action to decode, besides adds.
  Status run(std::string_view names) {
    const size_t parts = paths_.size();
    for (size_t i = 0; i < paths_.size(); ++i) {
      const std::string path = paths_[i];
      const Status read = path.ends_with(".json") ? read_json(path) : read_parquet(path, names);
      if (!read) return read.error().message().starts_with(path) ? read.error() : read.error().at(path);
      if (i + 1 != parts || (!on_adds && !on_remove)) continue;
      for (const std::string& name : sidecar_names()) paths_.push_back(table_.log_file("_sidecars/" + name));
    }
    return {};
  }

  std::vector<std::string> sidecar_names() const {
    std::vector<std::string> names;
    for (const std::string& uri : actions.sidecars) names.emplace_back(file_name(percent_decode(uri)));
    return names;
  }

  AddVisitor on_adds;
  RemoveVisitor on_remove;
  bool use_parsed = false;          ///< Read `stats_parsed` even where there is a `stats` column.
  bool passed_over_parsed = false;  ///< Some file has no JSON statistics, and `stats_parsed` was not read.
  delta::Actions actions;

 private:
  Status read_json(const std::string& path) {
    LAKEKIT_TRY(actions, delta::read_actions(*table_.storage, path));
    for (std::span<const delta::AddFile> rest = actions.adds; on_adds && !rest.empty();) {
      LAKEKIT_TRY(Column adds, adds_to_column(rest.first(std::min(rest.size(), chunk_files))));
      rest = rest.subspan(adds.length);
      on_adds(std::move(adds));
    }
    actions.adds.clear();
    return flush_removes();
  }

  Status read_parquet(const std::string& path, std::string_view names) {
    LAKEKIT_TRY(const ParquetReader reader, open_checkpoint_file(table_, path));
    LAKEKIT_CHECK(read_action_columns(reader, names, actions, [&] { return flush_removes(); }));
    const std::optional<size_t> index = reader.schema().find("add");
    if (!index || !on_adds) return {};
    const std::span<const Field> stored = reader.schema()[*index].type.fields();
    if (!find_field(stored, "path")) return fail(Errc::corrupt, "the adds have no paths");
    const bool has_parsed = find_field(stored, "stats_parsed").has_value();
    const bool with_parsed = has_parsed && (use_parsed || !find_field(stored, "stats"));
    return scan_adds(reader, stored, with_parsed, [&](Column adds) {
      passed_over_parsed |= has_parsed && !with_parsed && adds.children[AddField::stats].null_count != 0;
      on_adds(std::move(adds));
    });
  }

  Status flush_removes() {
    for (size_t i = 0; on_remove && i < actions.removes.size(); ++i) LAKEKIT_CHECK(on_remove(actions.removes[i]));
    actions.removes.clear();
    return {};
  }

  const delta::TableLocation& table_;
  std::vector<std::string> paths_;
};

inline constexpr std::string_view state_actions = "protocol,metaData,txn,domainMetadata,sidecar";

LAKEKIT_INLINE Result<CheckpointContent> read_checkpoint(const delta::TableLocation& table,
                                                         const delta::CheckpointFiles& checkpoint) {
  for (bool use_parsed = false;; use_parsed = true) {
    CheckpointContent content;
    CheckpointWalk walk(table, checkpoint);
    walk.use_parsed = use_parsed;
    walk.on_adds = [&](Column adds) { content.files.append(make_chunk(std::move(adds))); };
    LAKEKIT_CHECK(walk.run(state_actions));
    content.actions = std::move(walk.actions);
    if (!walk.passed_over_parsed) return content;
  }
}

LAKEKIT_INLINE Status check_checkpoint(const delta::TableLocation& table, const delta::CheckpointFiles& checkpoint) {
  CheckpointWalk walk(table, checkpoint);
  walk.on_adds = [](const Column&) {};
  LAKEKIT_CHECK(walk.run(concat(state_actions, ",remove")));
  if (walk.actions.protocol && walk.actions.metadata) return {};
  return fail(Errc::corrupt, table.log_file(checkpoint.names[0]), ": the checkpoint has no protocol or no metaData");
}

LAKEKIT_INLINE Status read_checkpoint_removes(const delta::TableLocation& table,
                                              const delta::CheckpointFiles& checkpoint, const RemoveVisitor& visit) {
  CheckpointWalk walk(table, checkpoint);
  walk.on_remove = visit;
  return walk.run("remove,sidecar");
}

LAKEKIT_INLINE Result<std::vector<std::string>> read_sidecar_names(const delta::TableLocation& table,
                                                                   const delta::CheckpointFiles& checkpoint) {
  CheckpointWalk walk(table, checkpoint);
  LAKEKIT_CHECK(walk.run("sidecar"));
  return walk.sidecar_names();
}

}  // namespace lakekit::detail::snapshot
