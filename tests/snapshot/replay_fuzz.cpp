// Any text as a commit: replaying it, pruning by its statistics and checkpointing it may fail, and may not crash.

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  namespace delta = detail::delta;
  const delta::TableLocation table{memory_storage(), "/t"};
  if (!table.storage->replace(table.commit_path(0), {data, size}, Durability::none)) return 0;
  const Result<Snapshot> snapshot = lakekit::detail::snapshot::load_snapshot(table, {});
  if (!snapshot) return 0;
  (void)snapshot->files();
  (void)snapshot->history();
  const delta::Definition& definition = *snapshot->state().definition;
  (void)delta::required_protocol(definition.protocol, definition.metadata);
  for (const Field& field : snapshot->schema().fields()) {
    (void)snapshot->count({.where = col(field.name).is_null() || col(field.name) > "1"});
  }
  if (lakekit::detail::snapshot::write_checkpoint(*snapshot, Timestamp(), Durability::none))
    (void)lakekit::detail::snapshot::load_snapshot(table, {});
  return 0;
}
