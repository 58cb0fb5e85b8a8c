// A command line, checked against a command's description.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "lakekit/api/data/type.hpp"
#include "lakekit/api/query/expr.hpp"

namespace lakekit::cli {

/// Every value has been checked, so the getters cannot fail. An absent flag gives an empty value.
class Arguments {
 public:
  /// Takes `--flag value` and `--flag=value` anywhere among the operands; after `--` there are only operands.
  static Result<Arguments> parse(const Command& command, std::span<const std::string_view> words);

  const std::vector<std::string>& operands() const { return operands_; }
  /// The first operand.
  const std::string& path() const { return operands_.front(); }

  bool has(std::string_view flag) const;
  std::string text(std::string_view flag) const;
  std::vector<std::string> texts(std::string_view flag) const;
  std::vector<std::string> names(std::string_view flag) const;
  Properties pairs(std::string_view flag) const;
  std::optional<int64_t> number(std::string_view flag) const;
  std::optional<uint64_t> size(std::string_view flag) const;
  std::optional<Duration> duration(std::string_view flag) const;
  std::optional<Timestamp> timestamp(std::string_view flag) const;
  Expr expression(std::string_view flag) const;
  std::optional<Schema> schema(std::string_view flag) const;

 private:
  struct Given {
    std::string_view flag;
    std::string value;
  };

  Status add(const Flag& flag, std::string_view value);

  std::vector<std::string> operands_;
  std::vector<Given> flags_;
};

/// ` (did you mean X?)` for the candidate nearest to a mistyped word, or nothing.
std::string suggestion(std::string_view typed, std::span<const std::string> candidates);

}  // namespace lakekit::cli
