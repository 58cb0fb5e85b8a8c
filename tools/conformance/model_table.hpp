// A Delta table that is written action by action, without `Table`, while a model keeps the rows it must hold.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "conformance/suite.hpp"

namespace lakekit::conformance {

/// How a data file differs from the plainest one.
struct FileShape {
  std::string partition_values = "{}";  ///< As the log spells them.
  std::string stats = {};               ///< Default: only `numRecords`.
  std::string log_path = {};            ///< Default: the file's name, escaped.
  ParquetWriteOptions options = {};
  bool data_change = true;
};

enum class CheckpointForm : uint8_t { classic, multi_part, v2_with_sidecar };

/// Laid out as a case of Delta Acceptance Testing. Every call but `commit` adds to the coming commit.
class ModelTable {
 public:
  ModelTable(Suite& suite, std::string_view name, std::string_view feature, std::string description);

  /// `features` are listed for readers and writers alike. The default is (1, 2).
  ModelTable& protocol(int reader, int writer, const std::vector<std::string>& features = {},
                       std::vector<std::string> for_writers = {});
  /// Under `delta.columnMapping.mode`, a column keeps its id while its name stays in the schema.
  ModelTable& define(std::string_view schema, std::vector<std::string> partition_by = {}, Properties properties = {});
  /// Takes effect with the next `define`.
  ModelTable& rename(const std::string& from, const std::string& to);
  /// The rows include the partition columns.
  ModelTable& add(const std::string& name, std::string_view rows, const FileShape& shape = {});
  ModelTable& remove(const std::string& name, bool data_change = true);
  /// Replaces the file's deletion vector with one that has these positions too.
  ModelTable& delete_rows(const std::string& name, const std::vector<uint64_t>& positions, bool inline_vector);
  /// A change file of a table without partitions or mapping. Each row ends with its `_change_type`.
  ModelTable& record_changes(const std::string& name, std::string_view rows);
  /// An action that changes no row.
  ModelTable& action(std::string_view json);
  /// Writes the commit, and remembers what that version must read as.
  ModelTable& commit();
  ModelTable& checkpoint(CheckpointForm form);

  /// A file of the table, to damage or replace.
  std::string& file(std::string_view path);
  ModelTable& erase(std::string_view path);
  /// Removes the commits before the latest, as log clean-up would.
  ModelTable& clean_log();

  /// Adds a check of the latest version, and of each earlier one that the log still has.
  void expect_rows();
  /// Adds a check of a filter, whose result the caller has worked out.
  void expect_where(const std::string& where, std::string_view rows);
  /// Adds a check of the change feed. Each row ends with its `_change_type` and `_commit_version`.
  void expect_changes(Version from, Version to, std::string_view rows);
  void expect_refusal(std::vector<std::string> flags = {});

 private:
  struct DataFile {
    std::string members;  // of its `add`, but for the deletion vector
    std::string path;
    std::string extent;  // its partition values and size
    std::string vector;
    Rows rows;
    std::set<uint64_t> deleted;
  };
  struct State {
    Schema schema;
    Rows rows;
    std::string metadata;
  };

  std::vector<Field> mapped_fields(const Schema& schema);
  std::string add_action(const DataFile& file) const;
  void expect_version(Version version, const std::string& label);
  Check check(std::string_view label) const;

  Suite& suite_;
  std::string name_;
  std::string feature_;
  std::string description_;
  int reader_ = 1;
  int writer_ = 2;
  std::string protocol_;
  std::string metadata_;
  Schema schema_;
  std::vector<std::string> partition_by_;
  Properties properties_;
  std::map<std::string, int32_t> column_ids_;
  int32_t last_column_id_ = 0;
  std::map<std::string, DataFile> live_;
  std::string pending_;
  std::map<Version, State> versions_;
  Version next_version_ = 0;
};

/// `_delta_log/00000000000000000003` and then `ending`.
std::string log_file(Version version, std::string_view ending = ".json");

}  // namespace lakekit::conformance
