// Reading and checking table properties.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/properties.hpp"

namespace lakekit::detail::delta {

/// Takes typed values from properties. `read_all` is the one list of the properties that we know; when checking, it
/// also leaves each of them, respelled, in `checked`.
class SettingsReader {
 public:
  explicit SettingsReader(const Properties& given) : given_(given) {}

  TableSettings read_all();
  /// After `read_all`.
  bool knows(std::string_view name) const {
    for (const auto& entry : checked) {
      if (equals_ignoring_case(entry.first, name)) return true;
    }
    return false;
  }

  Properties checked;
  Status status;

 private:
  const std::string& keep(std::string_view name, std::string_view value) { return checked[std::string(name)] = value; }

  const std::string* text(Label name) {
    for (const auto& [key, value] : given_) {
      if (key.size() == name.size() && equals_ignoring_case(key, name)) return &keep(name, value);
    }
    return nullptr;
  }

  void refuse(std::string_view name, Label wanted) {
    if (!status) return;
    status = fail(Errc::invalid_argument, "the property ", name, " must be ", wanted, ", not ", quote(*text(name)));
  }

  /// The position of the value among `choices`, which are joined by `|`; -1 if it is not set.
  int choice(Label name, Label choices) {
    const std::string* value = text(name);
    if (!value) return -1;
    const std::vector<std::string_view> options = split(choices, '|');
    for (size_t i = 0; i < options.size(); ++i) {
      if (!equals_ignoring_case(trim(*value), options[i])) continue;
      keep(name, options[i]);
      return static_cast<int>(i);
    }
    refuse(name, choices);
    return -1;
  }

  bool flag(Label name, bool otherwise = false) {
    const int chosen = choice(name, "true|false");
    return chosen < 0 ? otherwise : chosen == 0;
  }

  std::optional<int64_t> number(Label name, int64_t least) {
    const std::string* value = text(name);
    if (!value) return std::nullopt;
    const std::optional<int64_t> parsed = parse_int(*value);
    if (parsed && *parsed >= least) return parsed;
    refuse(name, concat("a whole number from ", least));
    return std::nullopt;
  }

  std::optional<uint64_t> size(Label name) {
    const std::string* value = text(name);
    if (!value) return std::nullopt;
    const Result<uint64_t> parsed = parse_size(*value);
    if (!parsed || *parsed == 0 || *parsed > INT64_MAX) {
      refuse(name, "a size such as 256MiB");
      return std::nullopt;
    }
    if (name.starts_with("delta.")) keep(name, concat(*parsed));
    return *parsed;
  }

  std::optional<Duration> duration(Label name, std::optional<Duration> if_malformed = std::nullopt) {
    const std::string* value = text(name);
    if (!value) return std::nullopt;
    const Result<Duration> parsed = parse_duration(*value);
    if (!parsed || *parsed < Duration(0)) {
      refuse(name, "a duration such as 7d");
      return if_malformed;
    }
    if (name.starts_with("delta.") && !is_plain_interval(*value)) keep(name, interval(*parsed));
    return std::min(*parsed, forever);
  }

  std::optional<std::vector<std::string>> names(Label name) {
    const std::string* value = text(name);
    if (!value) return std::nullopt;
    std::vector<std::string> list;
    for (const std::string_view part : split(*value, ',')) list.emplace_back(trim(part));
    return list;
  }

  /// Spark takes only whole numbers of units that are spelt out, and deltalake only one such term.
  static bool is_plain_interval(std::string_view text) {
    if (text.ends_with('s')) text.remove_suffix(1);
    const std::vector<std::string_view> words = split(text, ' ');
    const std::vector<std::string_view> units = split("week day hour minute second millisecond microsecond", ' ');
    return words.size() == 3 && words[0] == "interval" && parse_int(words[1]).value_or(INT64_MAX) <= INT32_MAX &&
           std::count(units.begin(), units.end(), words[2]) != 0;
  }

  static std::string interval(Duration duration) {
    constexpr std::pair<const char*, int64_t> units[] = {{" days", 86'400'000'000},
                                                         {" hours", 3'600'000'000},
                                                         {" minutes", 60'000'000},
                                                         {" seconds", 1'000'000},
                                                         {" milliseconds", 1000}};
    for (const auto& [unit, micros] : units) {
      if (duration.count() % micros == 0) return concat("interval ", duration.count() / micros, unit);
    }
    return concat("interval ", duration.count(), " microseconds");
  }

  void read_formats(TableSettings& settings);
  void read_retention(TableSettings& settings);
  UpkeepSettings read_policy();
  void check_others();

  static constexpr Duration forever = std::chrono::days(365'000);
  const Properties& given_;
};

inline void SettingsReader::read_formats(TableSettings& settings) {
  settings.append_only = flag(property::append_only);
  settings.change_data_feed = flag(property::change_data_feed);
  settings.deletion_vectors = flag(property::deletion_vectors);
  settings.in_commit_timestamps = flag(property::in_commit_timestamps);
  settings.type_widening = flag(property::type_widening);
  settings.serializable = choice("delta.isolationLevel", "Serializable|WriteSerializable") == 0;
  settings.symlink_manifest = flag(property::symlink_manifest);
  settings.v2_checkpoints = choice("delta.checkpointPolicy", "classic|v2") == 1;
  settings.checkpoint_stats_as_json = flag("delta.checkpoint.writeStatsAsJson", true);
  settings.checkpoint_stats_as_struct = flag("delta.checkpoint.writeStatsAsStruct");
  settings.checkpoint_interval = number("delta.checkpointInterval", 1);
  settings.column_mapping =
      static_cast<ColumnMapping>(std::max(choice(property::column_mapping_mode, "none|name|id"), 0));
  settings.target_file_size = size("delta.targetFileSize");
  settings.indexed_columns = number("delta.dataSkippingNumIndexedCols", -1).value_or(settings.indexed_columns);
  settings.stats_columns = names(property::statistics_columns);
}

inline void SettingsReader::read_retention(TableSettings& settings) {
  settings.log_cleanup = flag("delta.enableExpiredLogCleanup", true);
  settings.log_retention = duration("delta.logRetentionDuration", forever).value_or(settings.log_retention);
  settings.deleted_file_retention =
      duration("delta.deletedFileRetentionDuration", forever).value_or(settings.deleted_file_retention);
  settings.transaction_retention = duration("delta.setTransactionRetentionDuration");
  settings.deleted_key_retention = duration("lakekit.deletedKeyRetention").value_or(settings.deleted_key_retention);
}

inline UpkeepSettings SettingsReader::read_policy() {
  UpkeepSettings policy;
  policy.max_age = duration("lakekit.upkeep.maxAge");
  if (const std::string* column = text(property::age_column)) policy.age_column = *column;
  policy.max_size = size("lakekit.upkeep.maxSize");
  policy.drop_at_cap = choice("lakekit.upkeep.whenFull", "refuse|drop") == 1;
  policy.compact = flag("lakekit.upkeep.compact", policy.compact);
  policy.interval = number("lakekit.upkeep.interval", 1).value_or(policy.interval);
  policy.max_clock_step = duration("lakekit.upkeep.maxClockStep").value_or(policy.max_clock_step);
  policy.enabled = flag("lakekit.upkeep", policy.max_age || policy.max_size || policy.drop_at_cap);
  return policy;
}

/// Properties that only the protocol, or other engines, look at.
inline void SettingsReader::check_others() {
  for (const char* name :
       {property::in_commit_timestamps_version, property::in_commit_timestamps_time, property::max_column_id,
        "delta.minReaderVersion", "delta.minWriterVersion", "delta.randomPrefixLength"}) {
    number(name, 0);
  }
  for (const char* name : {"delta.randomizeFilePrefixes", "delta.tuneFileSizesForRewrites",
                           "delta.autoOptimize.autoCompact", "delta.autoOptimize.optimizeWrite"}) {
    flag(name);
  }
  duration("delta.checkpointRetentionDuration");
  text("delta.parquet.compression.codec");
}

inline TableSettings SettingsReader::read_all() {
  TableSettings settings;
  read_formats(settings);
  read_retention(settings);
  settings.key = names(property::key).value_or(settings.key);
  if (const std::string* column = text(property::ordering)) settings.ordering = *column;
  settings.merge_on_read = choice(property::table_type, "cow|mor") != 0 && settings.deletion_vectors;
  settings.upkeep = read_policy();
  check_others();
  return settings;
}

LAKEKIT_INLINE TableSettings read_settings(const Properties& configuration) {
  return SettingsReader(configuration).read_all();
}

LAKEKIT_INLINE std::vector<std::string> unknown_properties(const Properties& configuration) {
  SettingsReader reader(configuration);
  reader.read_all();
  std::vector<std::string> unknown;
  for (const auto& [name, value] : configuration) {
    if (to_lower(name).starts_with("lakekit") && !reader.knows(name)) unknown.push_back(name);
  }
  return unknown;
}

LAKEKIT_INLINE void respell_intervals(Properties& configuration) {
  SettingsReader reader(configuration);
  reader.read_all();
  for (auto& [name, value] : configuration) {
    const auto checked = reader.checked.find(name);
    if (checked != reader.checked.end() && name.ends_with("Duration")) value = checked->second;
  }
}

LAKEKIT_INLINE Result<Properties> checked_properties(const Properties& given) {
  SettingsReader reader(given);
  reader.read_all();
  if (!reader.status) return reader.status.error();
  Properties checked = reader.checked;
  for (const auto& [key, value] : given) {
    const std::string name = to_lower(key);
    if (reader.knows(key)) continue;
    const bool free_form = key.starts_with(property::constraint_prefix) || key.starts_with(property::feature_prefix);
    if (key.empty() || (!free_form && (name.starts_with("delta.") || name.starts_with("lakekit.upkeep")))) {
      return fail(Errc::invalid_argument, "the property ", quote(key),
                  " is unknown or cannot be set; docs/delta.md lists those that can");
    }
    checked[key] = value;
  }
  const auto type = checked.find(property::table_type);
  if (type != checked.end() && type->second == "mor") checked[property::deletion_vectors] = "true";
  return checked;
}

}  // namespace lakekit::detail::delta
