// Help and shell completions, made from the commands' descriptions.
#pragma once

#include <string>

#include "cli/command.hpp"

namespace lakekit::cli {

std::string overview(const Commands& commands);
std::string help_for(const Command& command);
Command completions_command();

}  // namespace lakekit::cli
