// Finding damage, and bringing a damaged table back into service.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// Something that is wrong.
struct Fault {
  std::string problem = {};  ///< One line that starts with the file.
  std::string remedy = {};   ///< What to do; from `repair`, what was done and what was lost.
};

/// Options of `verify`.
struct VerifyOptions {
  bool deep = false;  ///< Also decode every page, and compare statistics with the values and not just the footers.
  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path.
  Resources resources = {};
};

/// What `verify` found.
struct VerifyReport {
  Version version = -1;  ///< The newest that opens, whose files were checked; -1 if none does.
  uint64_t files = 0;    ///< Data files checked.
  std::vector<Fault> faults = {};
};

/// Checks a Delta table, a Hudi table or a Parquet file, and changes nothing. Damage is a fault, and not an error.
Result<VerifyReport> verify(std::string_view path, const VerifyOptions& options = {});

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
