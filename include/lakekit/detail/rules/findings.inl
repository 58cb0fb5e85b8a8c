// Findings, and the list of rules.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/rules/findings.hpp"

namespace lakekit {
namespace detail::rules {

LAKEKIT_INLINE Fault fault_for(Rule rule, std::string_view file, std::string_view place, std::string_view claim,
                               std::string_view truth) {
  const VerifyRule& broken = catalogue[rule.index];
  const bool is_ours = broken.name.starts_with("lakekit.");
  return {.problem = printable(concat(file, place.empty() ? "" : ", ", place, ": ", claim, ", but ", truth)),
          .remedy = is_ours ? "check it with another tool"
                            : concat("write it again with a writer that keeps ", broken.section),
          .rule = std::string(broken.name),
          .severity = broken.severity,
          .file = std::string(file),
          .place = printable(place),
          .claim = printable(claim),
          .truth = printable(truth)};
}

LAKEKIT_INLINE void Findings::add(Rule rule, std::string_view file, std::string_view place, std::string_view claim,
                                  std::string_view truth, std::string_view subject) {
  errors_ += catalogue[rule.index].severity == Severity::error;
  size_t& in_all = counts_[{rule.index, std::string()}];
  if (in_all == max_of_rule || ++counts_[{rule.index, std::string(file)}] > max_in_file) return;
  ++in_all;
  kept_.push_back({fault_for(rule, file, place, claim, truth), std::string(subject)});
}

LAKEKIT_INLINE bool Site::report(Rule rule, std::string_view claim, std::string_view truth) const {
  findings->add(rule, file, place, claim, truth, subject);
  return false;
}

LAKEKIT_INLINE void Site::leave_unchecked(std::string_view why) const {
  report("lakekit.unchecked", "this may be sound", concat("it was not checked: ", why));
}

LAKEKIT_INLINE Site Site::at(std::string_view part) const {
  return {findings, file, concat(place, place.empty() ? "" : ", ", part), subject};
}

LAKEKIT_INLINE Status Site::absorb(Rule rule, std::string_view claim, const Error& error) const {
  if (error.code() == Errc::io || error.code() == Errc::out_of_memory) return error;
  if (error.code() == Errc::unsupported) {
    leave_unchecked(error.message());
  } else {
    report(rule, claim, error.message());
  }
  return {};
}

LAKEKIT_INLINE std::string xml_attribute(std::string_view name, std::string_view text) {
  std::string out = concat(' ', name, "=\"");
  for (const char letter : printable(text)) {
    const bool special = letter == '<' || letter == '>' || letter == '&' || letter == '"';
    out += special ? concat("&#", int{letter}, ';') : concat(letter);
  }
  return out + '"';
}

inline void pass_strict_value(json::Reader& reader) {
  const json::Kind kind = reader.peek();
  if (kind == json::Kind::object) {
    reader.enter_object();
    for (std::string_view key; reader.next_key(key);) pass_strict_value(reader);
  } else if (kind == json::Kind::array) {
    for (reader.enter_array(); reader.next_element();) pass_strict_value(reader);
  } else {
    const std::string_view text = reader.skip();
    if (kind == json::Kind::number && !text.empty() && !is_digit(text.back())) reader.expect("a finite number");
  }
}

LAKEKIT_INLINE std::string json_fault(std::string_view text) {
  if (!is_utf8(text)) return "it is not UTF-8";
  json::Reader reader(text);
  pass_strict_value(reader);
  const Status sound = reader.finish();
  return sound ? std::string() : sound.error().message();
}

inline std::string junit_case(const VerifyRule& rule, const VerifyReport& report) {
  std::string body;
  for (const Fault& fault : report.faults) {
    if (fault.rule != rule.name) continue;
    body += concat("\n      <failure", xml_attribute("message", fault.problem), xml_attribute("file", fault.file),
                   xml_attribute("place", fault.place), xml_attribute("claim", fault.claim),
                   xml_attribute("truth", fault.truth), "/>");
  }
  const auto broken = [&rule](const Fault& fault) { return fault.rule == rule.name; };
  const auto tolerated = std::find_if(report.tolerated.begin(), report.tolerated.end(), broken);
  if (tolerated != report.tolerated.end()) {
    body += concat("\n      <skipped", xml_attribute("message", tolerated->problem), "/>");
  }
  return concat("    <testcase", xml_attribute("classname", rule.name.substr(0, rule.name.find('.'))),
                xml_attribute("name", rule.name), '>', body, body.empty() ? "" : "\n    ", "</testcase>\n");
}

}  // namespace detail::rules

LAKEKIT_INLINE std::span<const VerifyRule> verify_rules() {
  return detail::rules::catalogue;
}

LAKEKIT_INLINE std::string to_junit(const VerifyReport& report) {
  std::string cases;
  size_t failures = 0;
  for (const VerifyRule& rule : verify_rules()) {
    cases += detail::rules::junit_case(rule, report);
    failures += std::any_of(report.faults.begin(), report.faults.end(),
                            [&rule](const Fault& fault) { return fault.rule == rule.name; });
  }
  const std::string counts = detail::concat(" tests=\"", verify_rules().size(), "\" failures=\"", failures, '"');
  return detail::concat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", counts,
                        ">\n  <testsuite name=\"lakekit verify\"", counts, ">\n", cases,
                        "  </testsuite>\n</testsuites>\n");
}

}  // namespace lakekit
