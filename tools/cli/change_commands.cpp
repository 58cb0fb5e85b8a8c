// changes.

#include "cli/call.hpp"
#include "lakekit/api/ops/changes.hpp"

namespace lakekit::cli {
namespace {

Status run_changes(Call& call) {
  LAKEKIT_CHECK(call.at_most_one_of({"from", "since"}));
  if (call.has("to") && call.number("from") > call.number("to")) return call.misuse("--from is after --to");
  ChangeOptions options = {.from = call.number("from"),
                           .since = call.timestamp("since"),
                           .to = call.number("to"),
                           .resources = call.resources()};
  if (call.has("follow")) {
    options.follow_every = std::chrono::milliseconds(200);
    options.stop = call.catch_stop_signals();
  }
  LAKEKIT_TRY(ChangeCursor cursor, ChangeCursor::open(call.path(), options));
  LAKEKIT_CHECK(call.print(cursor));
  if (options.stop && options.stop->load()) call.remark(detail::concat("to carry on, give --from ", cursor.position()));
  return {};
}

}  // namespace

Commands change_commands() {
  return {
      {"changes",
       "PATH",
       "Print the rows that were inserted, updated and deleted, commit by commit",
       "lakekit changes orders --from 12 --follow --format jsonl",
       {
           {"from", Kind::number, "N", "the first version; the table's first by default"},
           {"since", Kind::timestamp, "T", "from the first commit at or after this time"},
           {"to", Kind::number, "N", "the last version"},
           {"follow", Kind::toggle, "", "wait for new commits, until SIGTERM or SIGINT"},
           output_flag,
           row_format_flag,
       },
       run_changes},
  };
}

}  // namespace lakekit::cli
