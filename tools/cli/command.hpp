// How a command describes itself. Parsing, help and completions all come from this description.
#pragma once

#include <string_view>
#include <vector>

#include "lakekit/api/core/result.hpp"

namespace lakekit::cli {

class Call;

/// What a flag's value must be. It is checked before the command runs; a wrong one is exit code 2.
enum class Kind : uint8_t {
  toggle,      ///< No value.
  text,        ///< Anything but nothing.
  texts,       ///< Anything, repeatable.
  names,       ///< Column names separated by commas, repeatable.
  pairs,       ///< KEY=VALUE, repeatable with other keys.
  choice,      ///< One of the words in `Flag::value`, which are separated by `|`.
  number,      ///< A whole number, not negative.
  size,        ///< 16MiB.
  duration,    ///< 30s.
  timestamp,   ///< ISO 8601.
  expression,  ///< SQL.
  schema,      ///< `id long not null, name string`.
};

struct Flag {
  std::string_view name;  ///< Without the dashes.
  Kind kind;
  std::string_view value;  ///< What help calls the value: `N`, `EXPR`, `cow|mor`.
  std::string_view help;
};

struct Command {
  std::string_view name;
  std::string_view operands;  ///< `TABLE INPUT...` or `TABLE [NAME]`; their number is checked against it.
  std::string_view summary;
  std::string_view example;  ///< A whole command line.
  std::vector<Flag> flags;   ///< Besides the common ones, which a flag of the same name replaces.
  Status (*run)(Call& call);
};

using Commands = std::vector<Command>;

/// `--format` for a command that prints rows of data.
inline constexpr Flag row_format_flag = {"format", Kind::choice, "table|csv|jsonl|tsv|parquet|null",
                                         "a table on a terminal, else CSV; null decodes and only counts"};
/// `--output` for such a command.
inline constexpr Flag output_flag = {"output", Kind::text, "FILE",
                                     "write to a file, whole or not at all; its ending says the format, as .csv.gz"};

Commands read_commands();
Commands write_commands();
Commands row_commands();
Commands change_commands();
Commands optimize_commands();
Commands upkeep_commands();
Commands transfer_commands();
Commands file_commands();
Commands conformance_commands();

/// Every command, in the order of the help, each with the common flags too.
Commands all_commands();

}  // namespace lakekit::cli
