#include "conformance/report.hpp"

#include <algorithm>
#include <map>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/rules/findings.hpp"

namespace lakekit::conformance {
namespace {

using detail::concat;
using detail::rules::xml_attribute;

std::map<std::string, std::vector<Outcome>> by_feature(const std::vector<Outcome>& outcomes) {
  std::map<std::string, std::vector<Outcome>> groups;
  for (const Outcome& outcome : outcomes) groups[outcome.check.feature].push_back(outcome);
  return groups;
}

int64_t tally(const std::vector<Outcome>& outcomes, Verdict verdict) {
  return std::count_if(outcomes.begin(), outcomes.end(), [=](const Outcome& one) { return one.verdict == verdict; });
}

std::string counts(const std::vector<Outcome>& outcomes) {
  return xml_attribute("tests", concat(outcomes.size())) +
         xml_attribute("failures", concat(tally(outcomes, Verdict::failed))) +
         xml_attribute("skipped", concat(tally(outcomes, Verdict::skipped)));
}

}  // namespace

Result<Batch> summary_by_feature(const std::vector<Outcome>& outcomes) {
  LAKEKIT_TRY(const Schema schema, Schema::parse("feature string, passed long, failed long, skipped long"));
  BatchBuilder builder(schema);
  const auto add = [&builder](std::string_view name, const std::vector<Outcome>& group) {
    const Value row[] = {name, tally(group, Verdict::passed), tally(group, Verdict::failed),
                         tally(group, Verdict::skipped)};
    builder.append_row(row);
  };
  for (const auto& [feature, group] : by_feature(outcomes)) add(feature, group);
  add("all", outcomes);
  return builder.finish();
}

std::string junit_xml(const std::vector<Outcome>& outcomes) {
  std::string out = concat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", counts(outcomes), ">\n");
  for (const auto& [feature, group] : by_feature(outcomes)) {
    out += concat("  <testsuite", xml_attribute("name", feature), counts(group), ">\n");
    for (const Outcome& outcome : group) {
      out +=
          concat("    <testcase", xml_attribute("classname", feature), xml_attribute("name", outcome.check.name), '>');
      if (outcome.verdict != Verdict::passed) {
        out += concat(outcome.verdict == Verdict::failed ? "<failure" : "<skipped",
                      xml_attribute("message", outcome.reason), "/>");
      }
      out += "</testcase>\n";
    }
    out += "  </testsuite>\n";
  }
  return out + "</testsuites>\n";
}

}  // namespace lakekit::conformance
