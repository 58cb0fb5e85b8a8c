// Fuzzes Hudi log files, by scanning a table whose one slice is the input.

#include <cstdlib>

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/hudi/format/access.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  const std::pair<const char*, std::string_view> files[] = {
      {"t/.hoodie/hoodie.properties",
       "hoodie.table.version=6\nhoodie.table.type=MERGE_ON_READ\nhoodie.table.precombine.field=ts\n"
       "hoodie.compaction.payload.class=org.apache.hudi.common.model.DefaultHoodieRecordPayload\n"
       R"(hoodie.table.create.schema={"type":"record","name":"r","fields":[{"name":"ts","type":"long"},{"name":"v","type":"string"}]})"},
      {"t/.hoodie/99990101000000000.deltacommit", ""},  // every earlier instant counts as archived
      {"t/.f_20240101000000000.log.1_0-0-0", detail::as_text({data, size})}};
  const DatasetOptions options = {.storage = memory_storage(), .resources = {.memory = memory_limit(64 << 20)}};
  for (const auto& file : files) {
    if (!options.storage->replace(file.first, detail::as_bytes(file.second), Durability::none)) std::abort();
  }
  const auto snapshot = HudiSnapshot::open("t", options);
  if (!snapshot || !detail::hudi::verify(*snapshot, false)) std::abort();
  auto scan = snapshot->scan();
  if (!scan) std::abort();
  const auto rows = detail::read_all(*scan);
  if (rows && !detail::validate(*rows)) std::abort();
  return 0;
}
