// Any bytes as a Parquet file: the rules may find what they like, and may not crash or fail but for memory.

#include <cstdlib>

#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/rules/parquet/check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  const Result<Buffer> bytes = Buffer::copy_of({data, size});
  if (!bytes) return 0;
  // The budget also bounds the values of a page, and so the time.
  const detail::BudgetScope scope(memory_limit(2 << 20));
  detail::rules::Findings findings;
  const Status checked = detail::rules::check_parquet_file(*detail::file_of(*bytes, "fuzz.parquet"), findings);
  if (!checked && checked.error().code() != Errc::out_of_memory) std::abort();
  return 0;
}
