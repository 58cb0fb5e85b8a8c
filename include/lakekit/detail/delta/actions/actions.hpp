// The actions of a Delta commit.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail::delta {

/// A JSON object of strings and nulls, in stored order.
using StringMap = std::vector<std::pair<std::string, std::optional<std::string>>>;

/// The log counts milliseconds since 1970.
inline int64_t to_millis(Timestamp at) {
  return std::chrono::floor<std::chrono::milliseconds>(at).time_since_epoch().count();
}
/// Saturates, since the number may come from a file.
Timestamp from_millis(int64_t millis);

/// Where the deleted rows of a file are listed.
struct DeletionVector {
  char storage_type = 'u';  ///< `u`: in the table, named by a UUID; `p`: at an absolute path; `i`: inline.
  std::string path_or_inline = {};
  std::optional<int32_t> offset = std::nullopt;
  int32_t size_in_bytes = 0;
  int64_t cardinality = 0;

  bool operator==(const DeletionVector&) const = default;
};

/// What `add`, `remove` and `cdc` share. A logical file is named by its path and its deletion vector.
struct FileAction {
  std::string path = {};            ///< As in the log: a URI, relative or absolute. See `resolve_path`.
  StringMap partition_values = {};  ///< By physical name.
  int64_t size = 0;                 ///< -1 in a `remove` that gives neither this nor the partition values.
  bool data_change = true;          ///< Always written as false for `cdc`.
  std::string stats = {};           ///< JSON text; empty if there is none.
  StringMap tags = {};
  std::optional<DeletionVector> deletion_vector = std::nullopt;
  std::optional<int64_t> base_row_id = std::nullopt;
  std::optional<int64_t> default_row_commit_version = std::nullopt;

  bool operator==(const FileAction&) const = default;
};

struct AddFile : FileAction {
  int64_t modification_time = 0;
  std::string clustering_provider = {};

  bool operator==(const AddFile&) const = default;
};

struct RemoveFile : FileAction {
  std::optional<int64_t> deletion_timestamp = std::nullopt;
};

struct CdcFile : FileAction {};

/// The `remove` that ends `add`: the same path, byte for byte, and the same deletion vector.
RemoveFile removal_of(const AddFile& add, int64_t now_millis, bool data_change = true);
/// Equal exactly for actions on the same logical file.
std::string file_key(const FileAction& file);
/// The two halves of that test. `/a`, `file:/a` and `file:///a` are one path, and so are `a%26b` and `a&b`.
std::string path_key(std::string_view path);
bool same_vector(const std::optional<DeletionVector>& a, const std::optional<DeletionVector>& b);

struct Protocol {
  int32_t min_reader_version = 1;
  int32_t min_writer_version = 2;
  std::vector<std::string> reader_features = {};  ///< Written only at reader version 3.
  std::vector<std::string> writer_features = {};  ///< Written only at writer version 7.

  bool operator==(const Protocol&) const = default;
};

struct Metadata {
  std::string id = {};
  std::optional<std::string> name = std::nullopt;
  std::optional<std::string> description = std::nullopt;
  std::string provider = "parquet";
  Properties format_options = {};
  std::string schema_string = {};                   ///< See schema_json.hpp.
  std::vector<std::string> partition_columns = {};  ///< Logical names.
  std::optional<int64_t> created_time = std::nullopt;
  Properties configuration = {};

  bool operator==(const Metadata&) const = default;
};

/// The `txn` action.
struct SetTransaction {
  std::string app_id = {};
  int64_t version = 0;
  std::optional<int64_t> last_updated = std::nullopt;  ///< Without it, only Spark expires the action.

  bool operator==(const SetTransaction&) const = default;
};

struct DomainMetadata {
  std::string domain = {};
  std::string configuration = {};
  bool removed = false;

  bool operator==(const DomainMetadata&) const = default;
};

/// Provenance. Empty members are not written.
struct CommitInfo {
  std::optional<int64_t> timestamp = std::nullopt;
  std::optional<int64_t> in_commit_timestamp = std::nullopt;
  std::string operation = {};
  Properties parameters = {};  ///< Written as strings; another JSON value is read as its text.
  Properties metrics = {};     ///< Likewise.
  std::optional<Version> read_version = std::nullopt;
  std::string isolation_level = {};
  std::optional<bool> is_blind_append = std::nullopt;
  std::string engine = {};
  std::string txn_id = {};  ///< Unique to the commit.
  std::string user_metadata = {};

  bool operator==(const CommitInfo&) const = default;
};

/// The content of one commit.
struct Actions {
  std::optional<CommitInfo> info = std::nullopt;
  std::optional<Protocol> protocol = std::nullopt;
  std::optional<Metadata> metadata = std::nullopt;
  std::vector<SetTransaction> transactions = {};
  std::vector<DomainMetadata> domains = {};
  std::vector<AddFile> adds = {};
  std::vector<RemoveFile> removes = {};
  std::vector<CdcFile> cdcs = {};
  std::vector<std::string> sidecars = {};  ///< Paths; only read, and only in a V2 checkpoint.
};

}  // namespace lakekit::detail::delta
