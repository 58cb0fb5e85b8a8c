// Any text as a commit: replaying it, pruning by its statistics and checkpointing it may fail, and may not crash.

#include "lakekit/log/checkpoint.hpp"
#include "lakekit/log/features.hpp"
#include "lakekit/log/matching.hpp"
#include "lakekit/storage/memory_storage.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  namespace delta = detail::delta;
  const delta::TableLocation table{memory_storage(), "/t"};
  if (!table.storage->replace(table.commit_path(0), {data, size}, Durability::none)) return 0;
  const Result<Snapshot> snapshot = delta::load_snapshot(table, {});
  if (!snapshot) return 0;
  (void)snapshot->files();
  (void)snapshot->history();
  const delta::TableDefinition& definition = *snapshot->state().definition;
  (void)delta::required_protocol(definition.protocol, definition.metadata);
  for (const Field& field : snapshot->schema().fields()) {
    (void)snapshot->count({.where = col(field.name).is_null() || col(field.name) > "1"});
  }
  if (delta::write_checkpoint(*snapshot, Timestamp(), Durability::none)) (void)delta::load_snapshot(table, {});
  return 0;
}
