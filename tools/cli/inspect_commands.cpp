// inspect.

#include "cli/call.hpp"
#include "lakekit/data/builder.hpp"
#include "lakekit/log/index/describe.hpp"
#include "lakekit/parquet/read/inspect.hpp"

namespace lakekit::cli {
namespace {

Status print_whole_file(Call& call, const ParquetReader& reader) {
  LAKEKIT_TRY(const Batch row, inspect(reader, ParquetPart::file));
  Record record;
  for (size_t i = 0; i < row.columns.size(); ++i) record.push_back({row.schema[i].name, row.columns[i].value_at(0)});
  return call.print(record);
}

Status inspect_parquet(Call& call, std::shared_ptr<ReadableFile> file) {
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(std::move(file), {.resources = call.resources()}));
  const std::string show = call.text("show");
  if (show == "file") return print_whole_file(call, reader);
  if (show.empty() && call.format() == "table") {
    LAKEKIT_CHECK(print_whole_file(call, reader));
    LAKEKIT_CHECK(call.print_text("\n"));
  }
  LAKEKIT_TRY(const Batch rows, inspect(reader, show == "pages" ? ParquetPart::pages : ParquetPart::chunks));
  return call.print(rows);
}

Status inspect_index(Call& call, const ReadableFile& file) {
  Buffer bytes;
  LAKEKIT_CHECK(file.read(0, file.size(), bytes));
  const auto index = detail::delta_index::describe(bytes);
  if (!index) return index.error().at(file.path());
  const Type sizes = Type::map({.type = TypeId::string}, {.type = TypeId::int64});
  std::vector<Value> parts;
  for (const auto& part : index->parts) {
    parts.push_back(Value::from_children(sizes.fields()[0].type, {part.name, static_cast<int64_t>(part.bytes)}));
  }
  return call.print(Record{
      {"path", file.path()},
      {"kind", index->kind},
      {"format_version", index->format_version},
      {"size_bytes", file.size()},
      {"first_version", index->first_version},
      {"last_version", index->last_version},
      {"entries", index->entries},
      {"blocks", index->blocks},
      {"column_bytes", Value::from_children(sizes, std::move(parts))},
  });
}

Status run_inspect(Call& call) {
  const detail::BudgetScope scope(call.resources().memory);
  LAKEKIT_TRY(const Location location, open_storage(call.path()));
  LAKEKIT_TRY(const std::optional<FileInfo> info, location.storage->stat(location.path));
  if (info && info->is_folder) {
    return detail::fail(Errc::invalid_argument, call.path(),
                        " is a folder; `lakekit files` lists the files of a table");
  }
  LAKEKIT_TRY(auto file, location.storage->open(location.path));
  Buffer start;
  LAKEKIT_CHECK(file->read(0, std::min<uint64_t>(file->size(), 4), start));
  if (detail::delta_index::has_index_magic(start.bytes())) return inspect_index(call, *file);
  return inspect_parquet(call, std::move(file));
}

}  // namespace

Commands inspect_commands() {
  return {
      {"inspect",
       "FILE",
       "Show how a Parquet file, or an index file in _lakekit/, is laid out",
       "lakekit inspect part-0.parquet --show pages",
       {{"show", Kind::choice, "file|chunks|pages",
         "for Parquet, one row for the file, for each column of each row group (default), or for each page"}},
       run_inspect},
  };
}

}  // namespace lakekit::cli
