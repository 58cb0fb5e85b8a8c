// Collecting the rules that are broken.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lakekit/detail/rules/catalogue.hpp"

namespace lakekit::detail::rules {

struct Finding {
  Fault fault = {};
  std::string subject = {};  ///< The data file that a claim in the log is about.
};

class Findings {
 public:
  /// Of each rule, this many are kept for one file, and this many in all.
  static constexpr size_t max_in_file = 8;
  static constexpr size_t max_of_rule = 1000;

  void add(Rule rule, std::string_view file, std::string_view place, std::string_view claim, std::string_view truth,
           std::string_view subject = {});

  /// How many errors there have been, kept or not.
  uint64_t errors() const { return errors_; }
  std::vector<Finding>& kept() { return kept_; }

 private:
  std::vector<Finding> kept_;
  std::map<std::pair<size_t, std::string>, size_t> counts_;  // by rule and file; without a file, in all
  uint64_t errors_ = 0;
};

/// A place in a file, at which to report.
struct Site {
  Findings* findings = nullptr;
  std::string file = {};
  std::string place = {};
  std::string subject = {};

  /// `claim` is what the file says or the specification asks, and `truth` is what is so. Returns false.
  bool report(Rule rule, std::string_view claim, std::string_view truth) const;
  /// Says that something is beyond the checker.
  void leave_unchecked(std::string_view why) const;
  /// A part of this place.
  Site at(std::string_view part) const;
  /// Turns a failure that stored bytes caused into a finding, and returns any other.
  Status absorb(Rule rule, std::string_view claim, const Error& error) const;
};

/// The fault that breaks `rule`, with its line and its remedy.
Fault fault_for(Rule rule, std::string_view file, std::string_view place, std::string_view claim,
                std::string_view truth);

/// ` name="text"`, escaped.
std::string xml_attribute(std::string_view name, std::string_view text);

/// Parses JSON as RFC 8259 has it, without the NaN and stray bytes that our readers let pass. Empty if it is sound.
std::string json_fault(std::string_view text);

}  // namespace lakekit::detail::rules
