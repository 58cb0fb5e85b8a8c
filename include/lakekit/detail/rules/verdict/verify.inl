// `verify`: the search for damage, and then the rules.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/query/hudi_snapshot.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/ops/verify/damage.hpp"
#include "lakekit/detail/rules/delta/check.hpp"
#include "lakekit/detail/rules/parquet/check.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit {
namespace detail::rules {

inline Status check_file_at(Storage& storage, const std::string& path, Findings& findings) {
  const Result<std::shared_ptr<ReadableFile>> file = storage.open(path);
  if (file) return check_parquet_file(**file, findings);
  return file.error().code() == Errc::not_found ? Status() : file.error();
}

inline Status check_base_files(const dataset::FoundDataset& found, const Resources& resources, Findings& findings) {
  const Result<HudiSnapshot> table = HudiSnapshot::open(found.path, {.storage = found.storage, .resources = resources});
  const Result<std::vector<DataFile>> files = table ? table->files() : table.error();
  if (!files) return {};  // the search for damage has told of it
  for (const DataFile& file : *files) {
    if (file.path.ends_with(".parquet")) {
      LAKEKIT_CHECK(check_file_at(*found.storage, join_path(found.path, file.path), findings));
    }
  }
  return {};
}

inline Status apply_rules(const dataset::FoundDataset& found, const Resources& resources, Findings& findings) {
  using dataset::DatasetKind;
  if (found.kind == DatasetKind::delta) return check_delta_table({found.storage, found.path}, resources, findings);
  if (found.kind == DatasetKind::hudi) return check_base_files(found, resources, findings);
  return check_file_at(*found.storage, found.path, findings);
}

inline bool starts_with_file(std::string_view problem, std::string_view file) {
  return !file.empty() && problem.size() > file.size() && problem.starts_with(file) &&
         (problem[file.size()] == ':' || problem[file.size()] == ',');
}

/// Damage keeps its words and its remedy, and takes over the first broken rule that is about the same file.
inline void explain_damage(Fault& damage, std::string_view root, std::vector<Finding>& findings) {
  const auto cause = std::find_if(findings.begin(), findings.end(), [&damage](const Finding& finding) {
    return finding.fault.severity == Severity::error &&
           (starts_with_file(damage.problem, finding.fault.file) || starts_with_file(damage.problem, finding.subject));
  });
  Fault explained;
  if (cause != findings.end()) {
    explained = std::move(cause->fault);
    findings.erase(cause);
  } else {
    const std::string_view line = damage.problem;
    const size_t skipped = line.starts_with(root) ? root.size() : 0;
    const size_t colon = std::min(line.find(": ", skipped), line.size());
    const size_t comma = std::min(line.find(", ", skipped), colon);
    const size_t place = std::min(comma + 2, colon);
    explained = fault_for("lakekit.damage", line.substr(0, comma), line.substr(place, colon - place), "it must read",
                          line.substr(std::min(colon + 2, line.size())));
  }
  explained.problem = std::move(damage.problem);
  explained.remedy = std::move(damage.remedy);
  damage = std::move(explained);
}

}  // namespace detail::rules

LAKEKIT_INLINE Result<VerifyReport> verify(std::string_view path, const VerifyOptions& options) {
  const detail::BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(const auto found, detail::dataset::find_dataset(path, options.storage));
  const bool deep = options.deep || options.strict;
  Result<VerifyReport> damage = detail::verifying::find_damage(found, options.resources, deep);
  detail::rules::Findings findings;
  if (deep) LAKEKIT_CHECK(detail::rules::apply_rules(found, options.resources, findings));
  const Severity least = options.strict ? Severity::breach : Severity::error;
  const auto fails = [least](const detail::rules::Finding& finding) { return finding.fault.severity <= least; };
  if (!damage) {
    // What the reader refuses may come of a broken rule, which says more.
    if (damage.error().code() == Errc::io || std::none_of(findings.kept().begin(), findings.kept().end(), fails)) {
      return damage;
    }
    const Fault refusal = {damage.error().message(), "check it with another reader"};
    damage = findings.errors() > 0 ? VerifyReport() : VerifyReport{.faults = {refusal}};
  }
  VerifyReport report = *std::move(damage);
  for (Fault& fault : report.faults) detail::rules::explain_damage(fault, found.path, findings.kept());
  for (detail::rules::Finding& finding : findings.kept()) {
    (fails(finding) ? report.faults : report.tolerated).push_back(std::move(finding.fault));
  }
  return report;
}

}  // namespace lakekit
