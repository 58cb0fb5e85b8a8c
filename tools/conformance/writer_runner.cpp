// Putting a writer through its jobs, and judging what it wrote.

#include <set>

#include "conformance/jobs.hpp"
#include "conformance/process.hpp"
#include "conformance/runner.hpp"
#include "lakekit/api/ops/verify.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::conformance {
namespace {

using detail::concat;

/// Why the output is not sound; empty if it is.
std::string broken_rules(const Result<VerifyReport>& report) {
  if (!report) return report.error().message();
  if (report->faults.empty()) return {};
  std::set<std::string> rules;
  for (const Fault& fault : report->faults) rules.insert(fault.rule);
  return concat("it breaks ", detail::join(std::vector(rules.begin(), rules.end()), ", "), ": ",
                report->faults[0].problem);
}

/// Each result must be a version of the table, in turn, and the last its newest. A writer may commit more often.
Result<std::string> wrong_rows(const Job& job, const std::string& path, Version newest, Duration timeout) {
  LAKEKIT_TRY(const Schema schema, Schema::parse(job.schema));
  Version version = std::max<Version>(newest, 0);
  bool is_last = true;
  for (size_t step = job.operations.size(); step-- > 0;) {
    const Operation& operation = job.operations[step];
    if (operation.result.empty() && step > 0) continue;
    LAKEKIT_TRY(const Rows wanted, parse_rows(operation.result, schema));
    for (;; --version) {
      const std::vector<std::string> scan = {"scan", path, "--version", concat(version), "--format", "jsonl"};
      LAKEKIT_TRY(const Answer answer, run_process(own_program(), scan, timeout));
      if (!answer.fault.empty() || answer.exit_code != 0) return answer.fault + last_line(answer.errors);
      LAKEKIT_TRY(const std::string difference, difference_of(wanted, answer.output, schema, !job.is_table()));
      if (difference.empty()) break;
      if (is_last) return difference;
      if (version == 0) return concat("no version has the rows of operation ", step + 1, ", ", operation.name);
    }
    is_last = false;
  }
  return std::string();
}

Status run_job(const Job& job, const std::string& folder, const RunOptions& options, std::vector<Outcome>& outcomes) {
  const std::string description = concat(folder, '/', job.name, "/job.json");
  const std::string output = concat(folder, '/', job.name, job.is_table() ? "/table" : "/data.parquet");
  LAKEKIT_TRY(const std::string text, job.to_json());
  LAKEKIT_CHECK(local_storage()->replace(description, detail::as_bytes(text), Durability::none));
  LAKEKIT_TRY(const Answer answer, run_command(options.writer, {"write", description, output}, options.timeout));
  const auto conclude = [&](std::string_view aspect, Verdict verdict, std::string reason) {
    const Check check = {.name = concat(job.name, '@', aspect),
                         .feature = concat(job.is_table() ? "delta/" : "parquet/", job.feature)};
    outcomes.push_back(
        {check, reason.empty() && verdict == Verdict::failed ? Verdict::passed : verdict, std::move(reason)});
  };
  if (!answer.fault.empty() || answer.exit_code != 0) {
    const bool skipped = answer.fault.empty() && answer.exit_code == exit_not_claimed;
    const std::string reason =
        answer.fault.empty() ? concat("exit code ", answer.exit_code, ": ", last_line(answer.errors)) : answer.fault;
    conclude("rules", Verdict::skipped, reason);
    conclude("rows", skipped ? Verdict::skipped : Verdict::failed, reason);
    return {};
  }
  const Result<VerifyReport> report = verify(output, {.strict = true});
  conclude("rules", Verdict::failed, broken_rules(report));
  LAKEKIT_TRY(std::string reason, wrong_rows(job, output, report ? report->version : 0, options.timeout));
  conclude("rows", Verdict::failed, std::move(reason));
  return {};
}

/// Nothing is overwritten or removed, so each run has a folder of its own.
Result<std::string> unused_folder(const std::string& parent) {
  for (int run = 1;; ++run) {
    std::string folder = concat(parent, "/written/", run);
    LAKEKIT_TRY(const std::optional<FileInfo> taken, local_storage()->stat(folder));
    if (!taken) return folder;
  }
}

}  // namespace

Result<std::vector<Outcome>> run_writer(const std::string& folder, const RunOptions& options) {
  LAKEKIT_TRY(const std::string own_folder, unused_folder(folder));
  std::vector<Outcome> outcomes;
  for (const Job& job : writer_jobs()) {
    const std::string feature = concat(job.is_table() ? "delta/" : "parquet/", job.feature);
    if (!job.name.starts_with(options.only) && !feature.starts_with(options.only)) continue;
    LAKEKIT_CHECK(run_job(job, own_folder, options, outcomes));
  }
  if (outcomes.empty()) return detail::fail(Errc::not_found, "no job starts with ", detail::quote(options.only));
  return outcomes;
}

}  // namespace lakekit::conformance
