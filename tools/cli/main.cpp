// The `lakekit` command: picks a command, runs it, and turns the outcome into one line and an exit code.

#include <cstdio>
#include <cstdlib>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

#include "cli/call.hpp"
#include "cli/help.hpp"
#include "cli/row_printer.hpp"
#include "cli/system/system.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/win32.hpp"

namespace lakekit::cli {
namespace {

enum ExitCode : int { exit_done = 0, exit_failed = 1, exit_misuse = 2, exit_conflict = 3 };

int complain(std::string_view message, ExitCode code) {
  std::fputs(detail::concat("lakekit: ", detail::printable(message), '\n').c_str(), stderr);
  return code;
}

int exit_code_of(const Status& outcome) {
  if (outcome) return exit_done;
  return complain(outcome.error().message(), outcome.error().code() == Errc::conflict ? exit_conflict : exit_failed);
}

int complain_of_misuse(const Command& command, const Error& error) {
  return complain(detail::concat(command.name, ": ", error.message(), "; see 'lakekit ", command.name, " --help'"),
                  exit_misuse);
}

#ifdef __GLIBC__
// Grows the heap once and asks for large pages there, each of which saves 512 faults. Untouched ones cost nothing.
// What lies before the first large page stays allocated, so that it is never used.
void prefer_large_pages() {
  constexpr size_t heap_size = 64 << 20;
  constexpr size_t large_page = 2 << 20;
  constexpr int default_mapped_blocks = 65536;
  mallopt(M_MMAP_MAX, 0);
  void* const block = std::malloc(heap_size);
  mallopt(M_MMAP_MAX, default_mapped_blocks);
  if (!block) return;
  const size_t gap = large_page - reinterpret_cast<uintptr_t>(block) % large_page;
  madvise(static_cast<char*>(block) + gap, heap_size - large_page, MADV_HUGEPAGE);
  [[maybe_unused]] static void* volatile const unused = std::realloc(block, gap);
}
#endif

// Without a limit, freed memory is kept, since faulting it in again costs more than most decoding. With one, large
// blocks go back to the system at once, so that resident size follows the budget.
void tune_allocator([[maybe_unused]] bool limited) {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, limited ? 256 << 10 : static_cast<int>(sizeof(void*) * sizeof(void*)) << 18);
  mallopt(M_TRIM_THRESHOLD, limited ? 1 << 20 : 256 << 20);
  mallopt(M_ARENA_MAX, 1);
  if (!limited) prefer_large_pages();
#endif
}

void explain_lack_of_memory() {
  std::set_new_handler([] {
    std::fputs("lakekit: the system has no more memory; give a --memory-limit that it can meet\n", stderr);
    std::_Exit(exit_failed);
  });
}

int run_command(const Command& command, std::span<const std::string_view> words) {
  Result<Arguments> arguments = Arguments::parse(command, words);
  if (!arguments) return complain_of_misuse(command, arguments.error());
  if (arguments->has("help")) return exit_code_of(write_standard_output(help_for(command)));

  Call call(command, *std::move(arguments));
  tune_allocator(call.resources().memory != nullptr);
  const detail::BudgetScope scope(call.resources().memory);
  const Status outcome = command.run(call);
  call.progress().stop();
  return !outcome && call.misused() ? complain_of_misuse(command, outcome.error()) : exit_code_of(outcome);
}

int run_program(std::vector<std::string_view> words) {
  prepare_process();
  explain_lack_of_memory();
  const Commands commands = all_commands();
  if (words.empty()) {
    std::fputs(overview(commands).c_str(), stderr);
    return exit_misuse;
  }
  if (words[0] == "--version") {
    return exit_code_of(write_standard_output("lakekit " LAKEKIT_VERSION "\n"));
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    if (words.size() == 1 || words[1] == "help" || words[1].starts_with('-'))
      return exit_code_of(write_standard_output(overview(commands)));
    words = {words[1], "--help"};
  }

  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == words[0]) return run_command(command, std::span(words).subspan(1));
    names.emplace_back(command.name);
  }
  if (words[0].starts_with('-'))
    return complain("the command comes first, then its flags; see 'lakekit --help'", exit_misuse);
  return complain(detail::concat("there is no command ", detail::quote(words[0]), suggestion(words[0], names),
                                 "; see 'lakekit --help'"),
                  exit_misuse);
}

}  // namespace
}  // namespace lakekit::cli

#ifdef _WIN32
// `main` would get its arguments in the system's code page, which cannot spell every name.
int wmain(int argc, wchar_t** argv) {
  std::vector<std::string> words;
  for (int index = 1; index < argc; ++index) words.push_back(lakekit::detail::win32::to_utf8(argv[index]));
  return lakekit::cli::run_program({words.begin(), words.end()});
}
#else
int main(int argc, char** argv) {
  return lakekit::cli::run_program({argv + (argc > 0), argv + argc});
}
#endif
