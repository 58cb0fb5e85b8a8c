// The rows that a commit's file actions put in and take out.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "lakekit/api/query/scan.hpp"
#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"
#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::changes {

inline constexpr const char* change_type_column = "_change_type";

/// The rows of `file` that its deletion vector leaves; with `among`, only those that are listed there.
struct ChangedFile {
  enum class Kind : uint8_t { deleted, inserted, feed };
  Kind kind = Kind::inserted;
  delta::FileAction file = {};
  std::optional<delta::DeletionVector> among = std::nullopt;
};

/// What `adds` and `removes` amount to, deletions first. A file that only changes its deletion vector gives the
/// difference, and actions that change no data give nothing.
std::vector<ChangedFile> changed_files(const delta::Actions& actions);

/// The rows in `table`'s columns, whatever the schema and partitioning were when the file was written, and then
/// `_change_type`.
Result<Scan> scan_changed_file(const delta::TableLocation& location, const delta::Definition& table,
                               const ChangedFile& changed, const Resources& resources);

/// If some steps have change files, stages them for the others too.
Status complete_change_feed(txn::Staging& staging);

}  // namespace lakekit::detail::changes
