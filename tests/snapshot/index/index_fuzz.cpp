// Takes the input as a whole file of `_lakekit/`, as what lies behind its checksums, and as text to store.
#include <cstdlib>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/snapshot/files/file_block.hpp"
#include "lakekit/detail/snapshot/index/history_pack.hpp"

namespace {

using namespace lakekit;
using namespace lakekit::detail;
using namespace lakekit::detail::index;

std::shared_ptr<const delta::Definition> sample_table() {
  const Schema schema =
      *Schema::parse("id long, at timestamp, name string, heat double, price decimal(30,2), day date");
  return *delta::define_table({}, {.schema_string = *delta::schema_to_json(schema), .partition_columns = {"day"}});
}

void read_as_block(const Buffer& section) {
  static const auto table = sample_table();
  static const BoundExpr filter =
      *BoundExpr::bind_filter(*Expr::parse("id = 1 OR name > 'a' OR heat < 0 OR price = 2"), table->schema);
  FileBlock block;
  if (!block.open(section, table)) return;
  if (const Result<Column> adds = block.all_adds()) {
    if (!validate(*adds)) std::abort();
    for (size_t row = 0; row < adds->length && row < 64; ++row) snapshot::add_at(*adds, row);
  }
  const uint32_t last[] = {static_cast<uint32_t>(block.totals().files - 1)};
  (void)block.adds(last);
  (void)block.record_counts();
  (void)block.statistics(delta::statistics_leaves(*table)[0]);
  (void)block.partition_values(table->physical[5]);
  (void)block.may_match(*table, filter);
}

void store_lines(std::string_view text, bool as_documents) {
  ColumnBuilder builder(TypeId::string);
  for (const std::string_view line : split(text, '\n')) builder.append_bytes(line);
  const Column lines = *builder.finish();
  std::string field;
  Compressor compressor;
  Status status;
  if (!append_column(field, lines, as_documents, compressor)) std::abort();
  const Bytes stored = Input(as_bytes(field), status).field().rest();
  const Result<Column> read = read_column(lines.type, {stored, lines.length, all_rows(lines.length), as_documents});
  for (size_t row = 0; row < lines.length; ++row) {
    if (!read || read->bytes_at(row) != lines.bytes_at(row)) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const BudgetScope scope(memory_limit(32 << 20));
  const Buffer rest = Buffer::wrap({data + 1, size - 1}, nullptr);
  if (data[0] == 'B') read_as_block(rest);
  if (data[0] == 'H') (void)decode_history_pack({.anchor = {.version = 1023}, .sections = {rest}});
  if (data[0] == 'L') (void)describe(Buffer::wrap({data, size}, nullptr));
  if (data[0] == 'T' || data[0] == 'J') store_lines(rest.text(), data[0] == 'J');
  return 0;
}
