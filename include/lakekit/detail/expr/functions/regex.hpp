// Regular expressions for RLIKE: the regular part of Java's syntax, matched in linear time.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lakekit/api/core/result.hpp"

namespace lakekit::detail::expr {

class Regex {
 public:
  /// Classes, groups, `|`, `* + ? {m,n}`, `^ $` and `\d \w \s`. Anything else is refused by name.
  static Result<Regex> compile(std::string_view pattern);

  const std::string& pattern() const { return pattern_; }
  /// True if it matches some part of `text`.
  bool occurs_in(std::string_view text);

 private:
  class Compiler;
  using Ranges = std::vector<std::pair<char32_t, char32_t>>;

  struct Step {
    enum Kind : uint8_t { letter, fork, jump, at_start, at_end } kind;
    int32_t operand = 0;  ///< An index into `classes_`, or a distance to another step.
  };
  struct LetterClass {
    Ranges ranges = {};
    bool negated = false;
  };

  bool follow(std::string_view text, size_t at);

  std::string pattern_;
  std::vector<Step> steps_;
  std::vector<LetterClass> classes_;
  // The state of a search, kept for its memory.
  std::vector<int32_t> pending_;
  std::vector<int32_t> waiting_;
  std::vector<size_t> visited_at_;
};

}  // namespace lakekit::detail::expr
