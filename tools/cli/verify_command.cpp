#include "cli/verify_command.hpp"

#include "cli/call.hpp"
#include "lakekit/api/ops/verify.hpp"

namespace lakekit::cli {
namespace {

const char* severity_name(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::breach ? "breach" : "advice";
}

Status list_rules(Call& call) {
  LAKEKIT_TRY(const Schema schema, Schema::parse("rule string, severity string, section string, summary string"));
  BatchBuilder builder(schema);
  for (const VerifyRule& rule : verify_rules()) {
    const Value row[] = {rule.name, severity_name(rule.severity), rule.section, rule.summary};
    builder.append_row(row);
  }
  return call.print(builder);
}

// A row of nine texts is too wide for a terminal.
Status print_findings_as_text(Call& call, const VerifyReport& report) {
  std::string text;
  for (const std::vector<Fault>* faults : {&report.faults, &report.tolerated}) {
    for (const Fault& fault : *faults) {
      text += detail::concat(severity_name(fault.severity), ' ', fault.rule, "\n  ", fault.problem, '\n');
      if (faults == &report.faults) text += detail::concat("  remedy: ", fault.remedy, '\n');
    }
  }
  return call.print_text(text);
}

Status print_findings(Call& call, const VerifyReport& report) {
  if (call.format() == "table") return print_findings_as_text(call, report);
  LAKEKIT_TRY(const Schema schema, Schema::parse("status string, problem string, remedy string, rule string, "
                                                 "severity string, file string, place string, claim string, "
                                                 "truth string"));
  BatchBuilder builder(schema);
  for (const std::vector<Fault>* faults : {&report.faults, &report.tolerated}) {
    for (const Fault& fault : *faults) {
      const char* status = faults == &report.faults ? "fault" : "tolerated";
      const Value row[] = {status,     fault.problem, fault.remedy, fault.rule, severity_name(fault.severity),
                           fault.file, fault.place,   fault.claim,  fault.truth};
      builder.append_row(row);
    }
  }
  return call.print(builder);
}

Status run_verify(Call& call) {
  if (call.has("rules")) return list_rules(call);
  if (call.operands().empty()) return call.misuse("give the PATH of a table or a Parquet file, or --rules");
  const bool all = call.has("all");
  const VerifyOptions options = {
      .deep = call.has("deep") || all, .resources = call.resources(), .strict = call.has("strict")};
  LAKEKIT_TRY(VerifyReport report, verify(call.path(), options));
  if (call.has("junit")) {
    LAKEKIT_CHECK(local_storage()->replace(call.text("junit"), detail::as_bytes(to_junit(report)), Durability::none));
  }
  if (!all) {
    for (const Fault& fault : std::exchange(report.tolerated, {})) {
      if (fault.rule == "lakekit.unchecked") call.remark(fault.problem);
    }
  }
  if (report.faults.empty() && report.tolerated.empty()) {
    return call.report({{"status", "ok"}, {"version", report.version}, {"files", report.files}});
  }
  LAKEKIT_CHECK(print_findings(call, report));
  return report.faults.empty() ? Status() : first_fault(report.faults);
}

}  // namespace

Error first_fault(const std::vector<Fault>& faults) {
  return detail::fail(Errc::corrupt, faults[0].problem, "; ", faults[0].remedy,
                      faults.size() > 1 ? detail::concat(" (", faults.size(), " faults in all)") : "");
}

Command verify_command() {
  return {"verify",
          "[PATH]",
          "Check a table or Parquet file for damage, and against the rules of its format",
          "lakekit verify readings --deep",
          {{"deep", Kind::toggle, "", "also decode every page, and fail on whatever can give a reader wrong rows"},
           {"strict", Kind::toggle, "", "as --deep, and also fail on breaches that readers tolerate"},
           {"all", Kind::toggle, "", "as --deep, and also print the findings that do not fail"},
           {"junit", Kind::text, "FILE", "also write a JUnit XML report"},
           {"rules", Kind::toggle, "", "list the rules"}},
          run_verify};
}

}  // namespace lakekit::cli
