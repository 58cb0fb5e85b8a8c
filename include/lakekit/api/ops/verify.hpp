// Finding damage, and bringing a damaged table back into service.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// How much a broken rule matters.
enum class Severity : uint8_t {
  error,   ///< A reader can get wrong rows, or none.
  breach,  ///< The specification forbids it, and readers tolerate it.
  advice,  ///< The specification recommends otherwise, or its rule is newer than most files.
};

/// A requirement of Parquet or Delta that `verify` checks.
struct VerifyRule {
  std::string_view name = {};           ///< Stable, as `parquet.statistics.bounds`.
  Severity severity = Severity::error;  ///< Of breaking it.
  std::string_view section = {};        ///< The document that it comes from, and the part of that.
  std::string_view summary = {};        ///< What holds if it is kept.
};

/// Every rule.
std::span<const VerifyRule> verify_rules();

/// Something that is wrong. `repair` fills in only the first two members.
struct Fault {
  std::string problem = {};             ///< One line that starts with the file.
  std::string remedy = {};              ///< What to do; from `repair`, what was done and what was lost.
  std::string rule = {};                ///< The name of a `VerifyRule`.
  Severity severity = Severity::error;  ///< That of the rule.
  std::string file = {};                ///< The file that breaks it.
  std::string place = {};               ///< Where in the file: a page of a column, or a line of a commit.
  std::string claim = {};               ///< What the file says, or the specification asks.
  std::string truth = {};               ///< What is so.
};

/// Options of `verify`.
struct VerifyOptions {
  bool deep = false;  ///< Also decode every page, apply every rule, and take each broken one of `error` as a fault.
  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path.
  Resources resources = {};
  bool strict = false;  ///< As `deep`, and take each `breach` as a fault too.
};

/// What `verify` found. Of one rule it keeps at most 8 findings for a file, and 1,000 in all.
struct VerifyReport {
  Version version = -1;  ///< The newest that opens, whose files were checked; -1 if none does.
  uint64_t files = 0;    ///< Data files checked.
  std::vector<Fault> faults = {};
  std::vector<Fault> tolerated = {};  ///< Broken rules of a severity that the options let pass.
};

/// Checks a Delta table, a Hudi table or a Parquet file, and changes nothing. Damage is a fault, and not an error.
Result<VerifyReport> verify(std::string_view path, const VerifyOptions& options = {});

/// The report as JUnit XML, with a test case for each rule.
std::string to_junit(const VerifyReport& report);

/// Options of `repair`.
struct RepairOptions {
  bool dry_run = false;                        ///< Only report.
  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path.
  Durability durability = Durability::full;
  Resources resources = {};
};

/// What `repair` did.
struct RepairReport {
  Version version = -1;            ///< The table's, afterwards.
  std::vector<Fault> mended = {};  ///< Each with what was done about it.
  std::vector<Fault> left = {};    ///< Those that need a person.
  uint64_t rows_lost = 0;          ///< In the files that left the table, as far as statistics tell.
};

/// Salvages damaged commits, moves torn ones and bad checkpoints to `_set_aside/`, and takes missing or damaged files
/// out of the table in a new commit. It deletes nothing. Stop the table's writers first.
Result<RepairReport> repair(std::string_view path, const RepairOptions& options = {});

}  // namespace lakekit
