// conformance generate and conformance run.

#include "cli/call.hpp"
#include "conformance/report.hpp"
#include "conformance/runner.hpp"
#include "conformance/suite.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::cli {
namespace {

Status run_checks(Call& call, const std::string& folder) {
  LAKEKIT_CHECK(call.at_most_one_of({"reader", "writer"}));
  const conformance::RunOptions options = {.reader = call.text("reader"),
                                           .writer = call.text("writer"),
                                           .only = call.text("only"),
                                           .timeout = call.duration("timeout").value_or(std::chrono::minutes(1))};
  LAKEKIT_TRY(const std::vector<conformance::Outcome> outcomes,
              call.has("writer") ? conformance::run_writer(folder, options) : conformance::run_suite(folder, options));
  size_t failures = 0;
  for (const conformance::Outcome& outcome : outcomes) {
    if (outcome.verdict != conformance::Verdict::failed) continue;
    call.remark(detail::concat(outcome.check.name, ": ", outcome.reason));
    ++failures;
  }
  if (call.has("junit")) {
    const std::string report = conformance::junit_xml(outcomes);
    LAKEKIT_CHECK(local_storage()->replace(call.text("junit"), detail::as_bytes(report), Durability::none));
  }
  LAKEKIT_TRY(const Batch summary, conformance::summary_by_feature(outcomes));
  LAKEKIT_CHECK(call.print(summary));
  if (failures == 0) return {};
  return detail::fail(Errc::invalid_data, folder, ": ", failures, " of ", outcomes.size(), " checks failed");
}

Status run_conformance(Call& call) {
  const std::string& action = call.operands()[0];
  const std::string& folder = call.operands()[1];
  if (action == "run") return run_checks(call, folder);
  if (action != "generate") return call.misuse("expected generate or run, not ", detail::quote(action));
  for (const std::string_view flag : {"reader", "writer", "only", "timeout", "junit"}) {
    if (call.has(flag)) return call.misuse("--", flag, " is for run, not for generate");
  }
  LAKEKIT_TRY(const size_t checks, conformance::generate(folder));
  return call.report({{"checks", checks}});
}

}  // namespace

Commands conformance_commands() {
  return {
      {"conformance",
       "generate|run DIR",
       "Make a suite of test files and tables, or check a reader or a writer",
       "lakekit conformance run suite --reader 'python3 my_reader.py' --junit report.xml",
       {
           {"reader", Kind::text, "COMMAND", "check this reader, called as COMMAND scan PATH FLAG..., and not lakekit"},
           {"writer", Kind::text, "COMMAND", "check this writer, called as COMMAND write JOB OUTPUT"},
           {"only", Kind::text, "PREFIX", "only checks whose name or feature starts with this"},
           {"timeout", Kind::duration, "DURATION", "for each check (default 1m)"},
           {"junit", Kind::text, "FILE", "also write a JUnit XML report"},
       },
       run_conformance}};
}

}  // namespace lakekit::cli
