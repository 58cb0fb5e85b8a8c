// Looking for damage in each kind of dataset.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/ops/verify/damage.hpp"
#include "lakekit/detail/ops/verify/diagnosis.hpp"
#include "lakekit/detail/ops/verify/file_check.hpp"

namespace lakekit::detail::verifying {

inline Result<VerifyReport> verify_delta(const dataset::FoundDataset& found, const Resources& resources, bool deep) {
  LAKEKIT_TRY(const Diagnosis diagnosis, diagnose({found.storage, found.path}, resources, deep));
  VerifyReport result;
  if (diagnosis.snapshot) result = {diagnosis.snapshot->version(), diagnosis.snapshot->state().files.totals().files};
  for (const Finding& finding : diagnosis.findings) result.faults.push_back(fault_of(finding));
  return result;
}

inline Result<VerifyReport> verify_hudi(const dataset::FoundDataset& found, const Resources& resources, bool deep) {
  LAKEKIT_TRY(const HudiSnapshot snapshot,
              HudiSnapshot::open(found.path, {.storage = found.storage, .resources = resources}));
  LAKEKIT_TRY(const hudi::Verification checked, hudi::verify(snapshot, deep));
  VerifyReport result{snapshot.version(), checked.files};
  for (const Error& fault : checked.faults) {
    result.faults.push_back({fault.message(), "put the file back from a backup, or roll the write back with Hudi"});
  }
  return result;
}

inline Result<VerifyReport> verify_parquet(const dataset::FoundDataset& found, const Resources& resources, bool deep) {
  LAKEKIT_CHECK(check_parquet({found.storage, found.path}, deep, resources));
  return VerifyReport{0, 1};
}

LAKEKIT_INLINE Result<VerifyReport> find_damage(const dataset::FoundDataset& found, const Resources& resources,
                                                bool deep) {
  if (found.kind == dataset::DatasetKind::delta) return verify_delta(found, resources, deep);
  Result<VerifyReport> result = found.kind == dataset::DatasetKind::hudi ? verify_hudi(found, resources, deep)
                                                                         : verify_parquet(found, resources, deep);
  if (result || !is_damage(result.error())) return result;
  return VerifyReport{.faults = {{result.error().message(), "put the file back from a backup"}}};
}

}  // namespace lakekit::detail::verifying
