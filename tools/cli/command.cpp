#include "cli/command.hpp"

#include <algorithm>

#include "cli/help.hpp"
#include "cli/table_flags.hpp"

namespace lakekit::cli {

Commands all_commands() {
  static constexpr Flag common_flags[] = {
      {"format", Kind::choice, "table|csv|jsonl|tsv", "a table on a terminal, else CSV"},
      threads_flag,
      memory_limit_flag,
      {"quiet", Kind::toggle, "", "print no progress, remarks or summary"},
      {"help", Kind::toggle, "", "print this help"},
  };

  Commands commands;
  for (const auto group : {read_commands, change_commands, write_commands, row_commands, optimize_commands,
                           upkeep_commands, transfer_commands, file_commands, conformance_commands}) {
    for (Command& command : group()) commands.push_back(std::move(command));
  }
  commands.push_back(completions_command());

  for (Command& command : commands) {
    for (const Flag& common : common_flags) {
      const auto replaces = [&common](const Flag& flag) { return flag.name == common.name; };
      if (std::none_of(command.flags.begin(), command.flags.end(), replaces)) command.flags.push_back(common);
    }
  }
  return commands;
}

}  // namespace lakekit::cli
