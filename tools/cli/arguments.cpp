#include "cli/arguments.hpp"

#include <algorithm>
#include <numeric>

#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::cli {
namespace {

using detail::fail;
using detail::quote;

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : a) {
    size_t diagonal = costs[0]++;
    for (size_t index = 1; index <= b.size(); ++index) {
      const size_t best = std::min({costs[index] + 1, costs[index - 1] + 1, diagonal + (letter != b[index - 1])});
      diagonal = std::exchange(costs[index], best);
    }
  }
  return costs.back();
}

// Backticks shield commas, and are dropped from a name that they enclose whole.
std::vector<std::string> split_names(std::string_view text) {
  std::vector<std::string> names(1);
  bool shielded = false;
  for (const char letter : text) {
    shielded ^= letter == '`';
    if (letter == ',' && !shielded) {
      names.emplace_back();
    } else {
      names.back() += letter;
    }
  }
  for (std::string& name : names) {
    name = std::string(detail::trim(name));
    if (name.size() > 2 && name[0] == '`' && name.find('`', 1) == name.size() - 1) {
      name = name.substr(1, name.size() - 2);
    }
  }
  return names;
}

std::pair<std::string, std::string> split_pair(std::string_view text) {
  const size_t equals = text.find('=');
  return {std::string(detail::trim(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

template <class T>
Status outcome_of(Result<T> result) {
  LAKEKIT_CHECK(std::move(result));
  return {};
}

Status check_value(const Flag& flag, std::string_view value) {
  const auto expect = [value](bool holds, std::string_view what) {
    return holds ? Status() : fail(Errc::invalid_argument, "expected ", what, ", not ", quote(value));
  };
  switch (flag.kind) {
    // An unset shell variable must not turn into the default.
    case Kind::text:
      return expect(!value.empty(), flag.value);
    case Kind::names: {
      const std::vector<std::string> names = split_names(value);
      return expect(std::find(names.begin(), names.end(), "") == names.end(), "names separated by commas");
    }
    case Kind::pairs:
      return expect(value.find('=') != std::string_view::npos && !detail::trim(value).starts_with('='), flag.value);
    case Kind::choice: {
      const std::vector<std::string_view> choices = detail::split(flag.value, '|');
      return expect(std::find(choices.begin(), choices.end(), value) != choices.end(), flag.value);
    }
    case Kind::number:
      return expect(detail::parse_int(value).value_or(-1) >= 0, "a whole number, 0 or more");
    case Kind::size:
      return outcome_of(parse_size(value));
    case Kind::duration:
      return outcome_of(parse_duration(value));
    case Kind::timestamp:
      return outcome_of(parse_timestamp(value));
    case Kind::expression:
      // An unset shell variable must not turn into "every row".
      LAKEKIT_CHECK(expect(!detail::trim(value).empty(), "an expression"));
      return outcome_of(Expr::parse(value));
    case Kind::schema:
      return outcome_of(Schema::parse(value));
    default:
      return {};
  }
}

Result<const Flag*> find_flag(const Command& command, std::string_view word) {
  std::vector<std::string> known;
  for (const Flag& flag : command.flags) {
    known.push_back(detail::concat("--", flag.name));
    if (known.back() == word) return &flag;
  }
  return fail(Errc::invalid_argument, "there is no flag ", quote(word), suggestion(word, known));
}

Status check_operands(const Command& command, std::span<const std::string> given) {
  const std::vector<std::string_view> wanted = detail::split(command.operands, ' ');
  if (given.size() < wanted.size() && !wanted[given.size()].starts_with('[')) {
    return fail(Errc::invalid_argument, wanted[given.size()].substr(0, wanted[given.size()].find('.')), " is missing");
  }
  if (given.size() > wanted.size() && !command.operands.ends_with("...")) {
    return fail(Errc::invalid_argument, quote(given[wanted.size()]), " is one operand too many");
  }
  if (std::find(given.begin(), given.end(), "") != given.end()) {
    return fail(Errc::invalid_argument, "an operand is empty");
  }
  return {};
}

template <class T>
std::optional<T> parsed(const Arguments& arguments, std::string_view flag, Result<T> (*parse)(std::string_view)) {
  if (!arguments.has(flag)) return std::nullopt;
  return *parse(arguments.text(flag));
}

}  // namespace

std::string suggestion(std::string_view typed, std::span<const std::string> candidates) {
  std::string best;
  size_t least = 3;
  for (const std::string& candidate : candidates) {
    const size_t distance = typed.size() > 3 && candidate.starts_with(typed) ? 1 : edit_distance(typed, candidate);
    if (distance >= least) continue;
    least = distance;
    best = detail::concat(" (did you mean ", candidate, "?)");
  }
  return best;
}

Result<Arguments> Arguments::parse(const Command& command, std::span<const std::string_view> words) {
  Arguments arguments;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    if (word == "--") {
      for (const std::string_view operand : words.subspan(index + 1)) arguments.operands_.emplace_back(operand);
      break;
    }
    if (word == "-" || !word.starts_with('-')) {
      arguments.operands_.emplace_back(word);
      continue;
    }
    const size_t equals = word.find('=');
    LAKEKIT_TRY(const Flag* flag, find_flag(command, word == "-h" ? "--help" : word.substr(0, equals)));
    std::string_view value;
    if (equals != std::string_view::npos) {
      if (flag->kind == Kind::toggle) return fail(Errc::invalid_argument, "--", flag->name, " takes no value");
      value = word.substr(equals + 1);
    } else if (flag->kind != Kind::toggle) {
      if (++index == words.size() || find_flag(command, words[index])) {
        return fail(Errc::invalid_argument, "--", flag->name, " needs a value: ", flag->value);
      }
      value = words[index];
    }
    LAKEKIT_CHECK(arguments.add(*flag, value));
  }
  if (!arguments.has("help")) LAKEKIT_CHECK(check_operands(command, arguments.operands_));
  return arguments;
}

Status Arguments::add(const Flag& flag, std::string_view value) {
  const bool repeatable = flag.kind == Kind::texts || flag.kind == Kind::names || flag.kind == Kind::pairs;
  if (!repeatable && has(flag.name) && text(flag.name) != value) {
    return fail(Errc::invalid_argument, "--", flag.name, " is given twice");
  }
  if (Status checked = check_value(flag, value); !checked) return checked.error().at("--", flag.name);
  if (flag.kind == Kind::pairs) {
    const auto [key, setting] = split_pair(value);
    const Properties earlier = pairs(flag.name);
    if (const auto found = earlier.find(key); found != earlier.end() && found->second != setting) {
      return fail(Errc::invalid_argument, "--", flag.name, " gives ", quote(key), " twice");
    }
  }
  flags_.push_back({flag.name, std::string(value)});
  return {};
}

bool Arguments::has(std::string_view flag) const {
  return !texts(flag).empty();
}

std::string Arguments::text(std::string_view flag) const {
  return has(flag) ? texts(flag).back() : "";
}

std::vector<std::string> Arguments::texts(std::string_view flag) const {
  std::vector<std::string> values;
  for (const Given& given : flags_) {
    if (given.flag == flag) values.push_back(given.value);
  }
  return values;
}

std::vector<std::string> Arguments::names(std::string_view flag) const {
  return has(flag) ? split_names(detail::join(texts(flag), ",")) : std::vector<std::string>();
}

Properties Arguments::pairs(std::string_view flag) const {
  Properties all;
  for (const std::string& pair : texts(flag)) all.insert(split_pair(pair));
  return all;
}

std::optional<int64_t> Arguments::number(std::string_view flag) const {
  return detail::parse_int(text(flag));
}

std::optional<uint64_t> Arguments::size(std::string_view flag) const {
  return parsed(*this, flag, parse_size);
}

std::optional<Duration> Arguments::duration(std::string_view flag) const {
  return parsed(*this, flag, parse_duration);
}

std::optional<Timestamp> Arguments::timestamp(std::string_view flag) const {
  return parsed(*this, flag, parse_timestamp);
}

Expr Arguments::expression(std::string_view flag) const {
  return parsed(*this, flag, Expr::parse).value_or(Expr());
}

std::optional<Schema> Arguments::schema(std::string_view flag) const {
  return parsed(*this, flag, Schema::parse);
}

}  // namespace lakekit::cli
