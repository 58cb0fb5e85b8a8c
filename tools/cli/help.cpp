#include "cli/help.hpp"

#include <algorithm>

#include "lakekit/api/core/config.hpp"

namespace lakekit::cli {
namespace {

using detail::concat;

std::string two_columns(std::string_view left, size_t width, std::string_view right) {
  const std::string gap =
      left.size() < width ? std::string(width - left.size(), ' ') : "\n  " + std::string(width, ' ');
  return concat("  ", left, gap, right, '\n');
}

}  // namespace

std::string overview(const Commands& commands) {
  std::string out = "lakekit " LAKEKIT_VERSION ": Delta Lake tables and Parquet files\n\n";
  out += "Usage: lakekit COMMAND [OPERAND]... [FLAG]...\n\nCommands:\n";
  for (const Command& command : commands) out += two_columns(command.name, 13, command.summary);
  return out +
         "\nExample:\n"
         "  lakekit write readings january.csv --partition-by day\n"
         "  lakekit scan readings --where 'celsius > 30' --limit 10\n\n"
         "'lakekit COMMAND --help' gives a command's flags and an example.\n"
         "Exit codes: 0 done, 1 refused or failed, 2 wrong usage, 3 lost a commit conflict (safe to run again).\n";
}

std::string help_for(const Command& command) {
  std::string out = concat("Usage: lakekit ", command.name, ' ', command.operands, " [FLAG]...\n\n", command.summary);
  out += "\n\nFlags:\n";
  for (const Flag& flag : command.flags) {
    out += two_columns(concat("--", flag.name, flag.value.empty() ? "" : " ", flag.value), 28, flag.help);
  }
  return concat(out, "\nExample:\n  ", command.example, '\n');
}

}  // namespace lakekit::cli
