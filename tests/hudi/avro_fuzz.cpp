// Fuzzes Avro: a container or JSON as commit metadata, and a schema, a newline and a record as a row.

#include <cstdlib>

#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/hudi/format/avro_rows.hpp"
#include "lakekit/detail/hudi/format/timeline.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit::detail;
  const BudgetScope scope(lakekit::memory_limit(64 << 20));
  hudi::Instant commit;
  static_cast<void>(read_commit_metadata({data, size}, commit));

  const std::string_view text = as_text({data, size});
  const size_t newline = text.find('\n');
  const auto record = avro::parse_schema(text.substr(0, newline));
  if (!record) return 0;
  const lakekit::Bytes encoded = as_bytes(text.substr(newline + 1));
  avro::Decoder(encoded).skip(**record);
  const auto schema = hudi::schema_of_record(**record);
  if (!schema) return 0;
  auto rows = hudi::RecordDecoder::create(*record, *schema);
  if (!rows || !rows->append(encoded)) return 0;
  const auto batch = rows->finish();
  if (batch && !validate(*batch)) std::abort();
  return 0;
}
