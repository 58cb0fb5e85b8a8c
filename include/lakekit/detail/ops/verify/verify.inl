// Verifying each kind of dataset.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/ops/dataset/open_dataset.hpp"
#include "lakekit/detail/ops/verify/diagnosis.hpp"
#include "lakekit/detail/ops/verify/file_check.hpp"

namespace lakekit {
namespace detail::verifying {

inline Result<VerifyReport> verify_delta(const dataset::FoundDataset& found, const VerifyOptions& options) {
  LAKEKIT_TRY(const Diagnosis diagnosis, diagnose({found.storage, found.path}, options.resources, options.deep));
  VerifyReport result;
  if (diagnosis.snapshot) result = {diagnosis.snapshot->version(), diagnosis.snapshot->state().files.totals().files};
  for (const Finding& finding : diagnosis.findings) result.faults.push_back(fault_of(finding));
  return result;
}

inline Result<VerifyReport> verify_hudi(const dataset::FoundDataset& found, const VerifyOptions& options) {
  LAKEKIT_TRY(const HudiSnapshot snapshot,
              HudiSnapshot::open(found.path, {.storage = found.storage, .resources = options.resources}));
  LAKEKIT_TRY(const hudi::Verification checked, hudi::verify(snapshot, options.deep));
  VerifyReport result{snapshot.version(), checked.files};
  for (const Error& fault : checked.faults) {
    result.faults.push_back({fault.message(), "put the file back from a backup, or roll the write back with Hudi"});
  }
  return result;
}

inline Result<VerifyReport> verify_parquet(const dataset::FoundDataset& found, const VerifyOptions& options) {
  LAKEKIT_CHECK(check_parquet({found.storage, found.path}, options.deep, options.resources));
  return VerifyReport{0, 1};
}

}  // namespace detail::verifying

LAKEKIT_INLINE Result<VerifyReport> verify(std::string_view path, const VerifyOptions& options) {
  using detail::dataset::DatasetKind;
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(const auto found, detail::dataset::find_dataset(path, options.storage));
  if (found.kind == DatasetKind::delta) return detail::verifying::verify_delta(found, options);
  Result<VerifyReport> result = found.kind == DatasetKind::hudi ? detail::verifying::verify_hudi(found, options)
                                                                : detail::verifying::verify_parquet(found, options);
  if (result || !detail::verifying::is_damage(result.error())) return result;
  return VerifyReport{.faults = {{result.error().message(), "put the file back from a backup"}}};
}

}  // namespace lakekit
