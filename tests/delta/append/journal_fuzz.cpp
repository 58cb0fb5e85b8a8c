// Journals: no file and no payload may crash a replay, and an appender that opens leaves a table that reads.

#include <cstdlib>

#include "lakekit/api/ops/journal.hpp"
#include "lakekit/api/table/appender.hpp"
#include "lakekit/detail/delta/journal/blocks.hpp"
#include "lakekit/detail/delta/journal/payload.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace {

using namespace lakekit;
using namespace lakekit::detail;

void require(bool condition) {
  if (!condition) std::abort();
}

/// The input as it is, or behind the sound start of a payload, so that the fuzzer gets as far as the rows.
Buffer payload_for(Bytes input, uint8_t choice, const Snapshot& table) {
  journal::PayloadWriter writer;
  require(writer.bind(table.schema(), table.state()) && writer.start(std::nullopt));
  Buffer payload;
  const size_t kept = choice < 64 ? writer.bytes().size() : std::min<size_t>(choice - 64, writer.bytes().size());
  require(payload.append(writer.bytes().first(kept)) && payload.append(input));
  return payload;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 4) return 0;
  const Schema schema =
      *Schema::parse("a byte, b string, c array<struct<d: boolean, e: decimal(20,2)>>, f map<byte, float>");
  const AppenderOptions options = {.storage = memory_storage(), .journal_bytes = 4 * journal::block_bytes};
  const Table table = *Table::create("/t", schema, {}, {.storage = options.storage});
  const Snapshot empty = *table.snapshot();
  const Bytes input(data + 4, size - 4);
  {
    auto file = *options.storage->own(journal::path_of(empty.state().location, options.name));
    OwnedFile& raw = *file;
    journal::Blocks blocks(std::move(file), 0, {}, 4, Durability::none);
    const Buffer payload = payload_for(input, data[0], empty);
    require(!!blocks.grow_to(static_cast<size_t>(journal::blocks_for(payload.size())) + 4));
    require(!!blocks.write(0, {.first_row = data[1] % 4, .last_row = data[2] % 8}, payload.bytes()));
    if (data[3] >= 128) require(!!raw.write_at(data[3] - 128u, input));
  }
  const auto waiting = snapshot_with_journal(table);
  if (!Appender::open("/t", schema, {}, options)) return 0;
  const auto stored = (*table.refresh()).count();
  require(stored && (*stored == 0 || (waiting && *waiting->count() == *stored)));
  return 0;
}
