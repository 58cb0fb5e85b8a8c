// Making a Delta table of a folder of Parquet files, or of a Hudi table.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/ops/convert/adoption.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::converting {

inline Error is_delta_already(std::string_view path) {
  return fail(Errc::already_exists, path, ": this is a Delta table already");
}

/// Whether the two are one folder. One inside the other is refused, since each would take the other's files for its
/// own.
inline Result<bool> is_same_folder(const delta::TableLocation& folder, const delta::TableLocation& output) {
  LAKEKIT_TRY(const std::string from, folder.storage->canonical(folder.path));
  LAKEKIT_TRY(const std::string to, output.storage->canonical(output.path));
  if (from == to) return true;
  if (!paths_overlap(from, to)) return false;
  return fail(Errc::invalid_argument, output.path, ": the new table and ", folder.path, " must not lie in each other");
}

LAKEKIT_INLINE Result<ConvertReport> convert_folder(std::string_view folder, const ConvertOptions& options,
                                                    const txn::CommitHooks& hooks) {
  const BudgetScope budget(options.resources.memory);
  LAKEKIT_TRY(const Location place, open_storage(folder, options.storage));
  const delta::TableLocation source{place.storage, place.path};
  LAKEKIT_TRY(const delta::LogListing log, delta::list_log(source));
  if (log.latest() >= 0) return is_delta_already(source.path);

  LAKEKIT_TRY(Table table, txn::TableState::open(options.output.empty() ? folder : options.output,
                                                 {.storage = options.storage,
                                                  .durability = options.durability,
                                                  .allow_missing = true,
                                                  .resources = options.resources},
                                                 hooks));
  LAKEKIT_TRY(Transaction transaction, table.begin());
  Conversion conversion{source, options, txn::Staging::of(transaction)};
  if (conversion.staging.table_exists()) return is_delta_already(table.path());
  LAKEKIT_TRY(conversion.in_place, is_same_folder(source, conversion.staging.location()));
  LAKEKIT_TRY(const bool is_hudi, hudi::is_table(*source.storage, source.path));
  LAKEKIT_CHECK(is_hudi ? convert_hudi_table(conversion) : convert_parquet_folder(conversion));
  conversion.staging.reads() = {.filters = {Expr()}, .all_files = true, .serializable = true};
  LAKEKIT_CHECK(transaction.commit());
  return std::move(conversion.result);
}

}  // namespace lakekit::detail::converting
