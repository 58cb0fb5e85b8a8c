// Compiles a pattern to an automaton, and runs all its paths in step.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/expr/functions/regex.hpp"

namespace lakekit::detail::expr {

/// Takes a character from the front of `text`, which is not empty.
inline char32_t take_character(std::string_view& text) {
  char32_t letter = 0;
  const size_t size = decode_utf8(text, letter);
  text.remove_prefix(std::max<size_t>(size, 1));
  return size == 0 ? 0xFFFD : letter;
}

class Regex::Compiler {
 public:
  explicit Compiler(Regex& regex) : rest_(regex.pattern_), steps_(regex.steps_), classes_(regex.classes_) {}

  Status run() {
    LAKEKIT_CHECK(alternatives(0));
    return rest_.empty() ? Status() : refuse("a ')' has no '('");
  }

 private:
  static constexpr int max_nesting = 64;
  static constexpr size_t max_steps = 10'000;
  static constexpr int64_t unbounded = -1;

  static Error refuse(Label cause) { return fail(Errc::invalid_data, cause); }

  bool accept(Label text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  int32_t distance_from(size_t step) const { return static_cast<int32_t>(steps_.size() - step); }

  Status alternatives(int nesting) {
    if (nesting > max_nesting) return refuse("its groups nest too deep");
    const size_t start = steps_.size();
    size_t jump = 0;
    while (true) {
      while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') LAKEKIT_CHECK(repetition(nesting));
      if (jump != 0) steps_[jump].operand = distance_from(jump);
      if (!accept("|")) return {};
      if (steps_.size() > max_steps) return refuse("it is too long");
      steps_.insert(steps_.begin() + static_cast<ptrdiff_t>(start), {Step::fork, distance_from(start) + 2});
      jump = steps_.size();
      steps_.push_back({Step::jump});
    }
  }

  Status repetition(int nesting) {
    const size_t start = steps_.size();
    LAKEKIT_CHECK(atom(nesting));
    int64_t fewest = 1;
    int64_t most = 1;
    if (accept("{")) {
      const std::string_view counts = rest_.substr(0, rest_.find('}'));
      const size_t comma = counts.find(',');
      rest_.remove_prefix(counts.size());
      most = unbounded;
      const bool open = counts.ends_with(',');
      if (!accept("}") || !parse_integer(counts.substr(0, comma), fewest) || fewest < 0 ||
          (!open && (!parse_integer(counts.substr(comma + 1), most) || most < fewest))) {
        return refuse("a count is written {2}, {2,} or {2,5}");
      }
    } else if (rest_.find_first_of("*+?") == 0) {
      fewest = rest_[0] == '+';
      most = take_character(rest_) == '?' ? 1 : unbounded;
    } else {
      return repeat(start, 1, 1);
    }
    accept("?");  // reluctance changes which match is found, not whether there is one
    return repeat(start, fewest, most);
  }

  Status repeat(size_t start, int64_t fewest, int64_t most) {
    const std::vector<Step> body(steps_.begin() + static_cast<ptrdiff_t>(start), steps_.end());
    const auto size = static_cast<int32_t>(body.size());
    steps_.resize(start);
    for (int64_t copy = 0; size != 0 && (most == unbounded ? copy <= fewest : copy < most); ++copy) {
      const bool loops = copy == fewest && most == unbounded;
      if (copy >= fewest) steps_.push_back({Step::fork, size + 1 + loops});
      steps_.insert(steps_.end(), body.begin(), body.end());
      if (loops) steps_.push_back({Step::jump, -size - 1});
      if (steps_.size() > max_steps) return refuse("it is too long");
    }
    return {};
  }

  Status atom(int nesting) {
    if (rest_.find_first_of("*+?{") == 0) return refuse("a repetition has nothing to repeat");
    if (rest_[0] == '^' || rest_[0] == '$') {
      steps_.push_back({take_character(rest_) == '^' ? Step::at_start : Step::at_end});
      return {};
    }
    if (accept("(")) {
      if (!accept("?:") && rest_.starts_with('?')) return refuse("flags and look-around are not supported");
      LAKEKIT_CHECK(alternatives(nesting + 1));
      return accept(")") ? Status() : refuse("a '(' is never closed");
    }
    LetterClass letters;
    if (accept(".")) {
      letters = {.ranges = {{'\n', '\n'}, {'\r', '\r'}}, .negated = true};
    } else {
      LAKEKIT_CHECK(accept("[") ? bracketed(letters) : member(letters.ranges));
    }
    steps_.push_back({Step::letter, static_cast<int32_t>(classes_.size())});
    classes_.push_back(std::move(letters));
    return {};
  }

  Status bracketed(LetterClass& letters) {
    letters.negated = accept("^");
    do {
      if (rest_.starts_with('[') || rest_.starts_with("&&")) return refuse("nested classes are not supported");
      const size_t before = letters.ranges.size();
      LAKEKIT_CHECK(member(letters.ranges));
      const bool single =
          letters.ranges.size() == before + 1 && letters.ranges[before].first == letters.ranges[before].second;
      if (single && !rest_.starts_with("-]") && accept("-")) {
        Ranges last;
        LAKEKIT_CHECK(member(last));
        letters.ranges.back().second = last[0].first;
      }
    } while (!accept("]"));
    return {};
  }

  Status member(Ranges& ranges) {
    const bool escaped = accept("\\");
    if (rest_.empty()) return refuse("it ends too early");
    char32_t letter = take_character(rest_);
    if (escaped && ((letter | 0x20) - 'a' < 26 || letter - '0' < 10)) {
      const size_t control = std::string_view("tnrf").find(static_cast<char>(letter));
      if (control == std::string_view::npos) return named_class(static_cast<char>(letter), ranges);
      letter = static_cast<char32_t>("\t\n\r\f"[control]);
    }
    ranges.emplace_back(letter, letter);
    return {};
  }

  static Status named_class(char name, Ranges& ranges) {
    const char lower = static_cast<char>(name | 0x20);
    const std::string_view pairs = lower == 'd' ? "09" : lower == 'w' ? "09AZ__az" : lower == 's' ? "\t\r  " : "";
    if (pairs.empty()) return refuse(concat('\\', name, " is not supported"));
    char32_t gap_start = 0;
    for (size_t at = 0; at < pairs.size(); at += 2) {
      const auto first = static_cast<char32_t>(pairs[at]);
      const auto last = static_cast<char32_t>(pairs[at + 1]);
      ranges.emplace_back(name == lower ? first : gap_start, name == lower ? last : first - 1);
      gap_start = last + 1;
    }
    if (name != lower) ranges.emplace_back(gap_start, 0x10FFFF);
    return {};
  }

  std::string_view rest_;
  std::vector<Step>& steps_;
  std::vector<LetterClass>& classes_;
};

LAKEKIT_INLINE Result<Regex> Regex::compile(std::string_view pattern) {
  Regex regex;
  regex.pattern_ = pattern;
  if (const Status status = Compiler(regex).run(); !status) return status.error().at("pattern ", quote(pattern));
  return regex;
}

/// Moves the pending paths on until each waits for a letter. True if one reaches the end.
LAKEKIT_INLINE bool Regex::follow(std::string_view text, size_t at) {
  waiting_.clear();
  while (!pending_.empty()) {
    const int32_t index = pending_.back();
    pending_.pop_back();
    if (static_cast<size_t>(index) == steps_.size()) return true;
    if (std::exchange(visited_at_[static_cast<size_t>(index)], at) == at) continue;
    const Step step = steps_[static_cast<size_t>(index)];
    if (step.kind == Step::letter) waiting_.push_back(index);
    if (step.kind == Step::fork || step.kind == Step::jump) pending_.push_back(index + step.operand);
    const bool last = at == text.size() || text.substr(at) == "\n";
    if (step.kind == Step::fork || (step.kind == Step::at_start && at == 0) || (step.kind == Step::at_end && last)) {
      pending_.push_back(index + 1);
    }
  }
  return false;
}

LAKEKIT_INLINE bool Regex::occurs_in(std::string_view text) {
  visited_at_.assign(steps_.size(), std::string_view::npos);
  pending_.clear();
  for (std::string_view rest = text;;) {
    pending_.push_back(0);
    if (follow(text, text.size() - rest.size())) return true;
    if (rest.empty()) return false;
    const char32_t letter = take_character(rest);
    const auto holds_letter = [=](const auto& range) { return range.first <= letter && letter <= range.second; };
    for (const int32_t index : waiting_) {
      const LetterClass& wanted = classes_[static_cast<size_t>(steps_[static_cast<size_t>(index)].operand)];
      if (std::any_of(wanted.ranges.begin(), wanted.ranges.end(), holds_letter) != wanted.negated) {
        pending_.push_back(index + 1);
      }
    }
  }
}

}  // namespace lakekit::detail::expr
