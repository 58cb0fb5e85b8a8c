#include <algorithm>

#include "cli/call.hpp"
#include "cli/help.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::cli {
namespace {

std::string choices_of(const Flag& flag) {
  std::string words(flag.value);
  std::replace(words.begin(), words.end(), '|', ' ');
  return words;
}

std::string bash_script(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += detail::concat(command.name, ' ');
    std::string flags;
    for (const Flag& flag : command.flags) {
      flags += detail::concat("--", flag.name, ' ');
      if (flag.kind != Kind::choice) continue;
      cases += detail::concat("    ", command.name, ":--", flag.name, ":*) words='", choices_of(flag), "' ;;\n");
    }
    cases += detail::concat("    ", command.name, ":*:-*) words='", flags, "' ;;\n");
  }
  return detail::concat(
      "_lakekit() {\n"
      "  local current=${COMP_WORDS[COMP_CWORD]} words=\n"
      "  case \"${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD-1]}:$current\" in\n",
      cases,
      "  esac\n"
      "  if [ \"$COMP_CWORD\" = 1 ]; then words='",
      names,
      "'; fi\n"
      "  COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
      "}\n"
      "complete -o default -F _lakekit lakekit\n");
}

std::string fish_quoted(std::string_view text) {
  std::string out = "'";
  for (const char letter : text) out += detail::concat(letter == '\'' || letter == '\\' ? "\\" : "", letter);
  return out + '\'';
}

std::string fish_script(const Commands& commands) {
  std::string out;
  for (const Command& command : commands) {
    out += detail::concat("complete -c lakekit -n __fish_use_subcommand -f -a ", command.name, " -d ",
                          fish_quoted(command.summary), '\n');
    for (const Flag& flag : command.flags) {
      const std::string value = flag.kind == Kind::choice   ? " -x -a " + fish_quoted(choices_of(flag))
                                : flag.kind == Kind::toggle ? ""
                                                            : " -r";
      out += detail::concat("complete -c lakekit -n '__fish_seen_subcommand_from ", command.name, "' -l ", flag.name,
                            value, " -d ", fish_quoted(flag.help), '\n');
    }
  }
  return out;
}

Status print_completions(Call& call) {
  const std::string& shell = call.operands()[0];
  if (shell == "fish") return call.print_text(fish_script(all_commands()));
  if (shell == "bash") return call.print_text(bash_script(all_commands()));
  if (shell != "zsh") return call.misuse("expected bash, zsh or fish, not ", detail::quote(shell));
  return call.print_text("autoload -U +X bashcompinit && bashcompinit\n" + bash_script(all_commands()));
}

}  // namespace

Command completions_command() {
  return {"completions",
          "bash|zsh|fish",
          "Print a script that completes commands and flags in a shell",
          "source <(lakekit completions bash)",
          {},
          print_completions};
}

}  // namespace lakekit::cli
