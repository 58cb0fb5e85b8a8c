// Table properties, typed and checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail::delta {

/// The names of the properties that other code sets or looks for.
namespace property {
inline constexpr const char* append_only = "delta.appendOnly";
inline constexpr const char* change_data_feed = "delta.enableChangeDataFeed";
inline constexpr const char* deletion_vectors = "delta.enableDeletionVectors";
inline constexpr const char* in_commit_timestamps = "delta.enableInCommitTimestamps";
inline constexpr const char* in_commit_timestamps_version = "delta.inCommitTimestampEnablementVersion";
inline constexpr const char* in_commit_timestamps_time = "delta.inCommitTimestampEnablementTimestamp";
inline constexpr const char* column_mapping_mode = "delta.columnMapping.mode";
inline constexpr const char* max_column_id = "delta.columnMapping.maxColumnId";
inline constexpr const char* constraint_prefix = "delta.constraints.";
inline constexpr const char* feature_prefix = "delta.feature.";
inline constexpr const char* symlink_manifest = "delta.compatibility.symlinkFormatManifest.enabled";
inline constexpr const char* statistics_columns = "delta.dataSkippingStatsColumns";
inline constexpr const char* type_widening = "delta.enableTypeWidening";
inline constexpr const char* age_column = "lakekit.upkeep.ageColumn";
inline constexpr const char* key = "lakekit.key";               ///< Column names, joined by commas.
inline constexpr const char* ordering = "lakekit.ordering";     ///< A column name.
inline constexpr const char* table_type = "lakekit.tableType";  ///< `cow` or `mor`.
}  // namespace property

enum class ColumnMapping : uint8_t { none, name, id };

/// What an unattended writer does after its commits; the properties start with `lakekit.upkeep`.
struct UpkeepSettings {
  bool enabled = false;
  std::optional<Duration> max_age = std::nullopt;
  std::string age_column = {};  ///< Empty: a file's age is that of its newest write.
  std::optional<uint64_t> max_size = std::nullopt;
  bool drop_at_cap = false;
  bool compact = true;
  int64_t interval = 100;  ///< Commits between runs.
  Duration max_clock_step = std::chrono::days(180);
};

struct TableSettings {
  bool append_only = false;
  bool change_data_feed = false;
  bool deletion_vectors = false;  ///< New ones may be written.
  bool in_commit_timestamps = false;
  bool serializable = false;  ///< Else WriteSerializable.
  bool symlink_manifest = false;
  bool type_widening = false;
  bool v2_checkpoints = false;
  bool checkpoint_stats_as_json = true;
  bool checkpoint_stats_as_struct = false;
  bool log_cleanup = true;
  ColumnMapping column_mapping = ColumnMapping::none;
  std::optional<int64_t> checkpoint_interval = std::nullopt;
  Duration log_retention = std::chrono::days(30);
  Duration deleted_file_retention = std::chrono::days(7);
  std::optional<Duration> transaction_retention = std::nullopt;
  std::optional<uint64_t> target_file_size = std::nullopt;
  int64_t indexed_columns = 32;                                          ///< Leaves with statistics; -1 is all.
  std::optional<std::vector<std::string>> stats_columns = std::nullopt;  ///< Overrides `indexed_columns`.
  std::vector<std::string> key = {};
  std::string ordering = {};
  bool merge_on_read = false;  ///< The same as `deletion_vectors`, unless the table type says `cow`.
  Duration deleted_key_retention = std::chrono::days(7);  ///< `lakekit.deletedKeyRetention`.
  UpkeepSettings upkeep = {};
};

/// For reading a table: a malformed value counts as its default, and a malformed retention as for ever.
TableSettings read_settings(const Properties& configuration);

/// The names that start with `lakekit` and mean nothing to this version.
std::vector<std::string> unknown_properties(const Properties& configuration);

/// For properties that a user sets: refuses a malformed value and an unknown `delta.` or `lakekit.upkeep` name, and
/// respells names and values as Spark needs them (`7d` becomes `interval 7 days`).
Result<Properties> checked_properties(const Properties& given);
/// Does that for the stored durations, which an earlier lakekit may have left in a spelling that Spark refuses.
void respell_intervals(Properties& configuration);

}  // namespace lakekit::detail::delta
