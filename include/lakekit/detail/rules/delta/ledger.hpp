// The actions of a commit, of a checkpoint or of a whole version, as they are stored.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"
#include "lakekit/detail/rules/findings.hpp"

namespace lakekit::detail::rules {

using Json = json::Node;
using TablePointer = std::shared_ptr<const delta::Definition>;

/// What the checks of one table share.
struct Inquiry {
  delta::TableLocation location = {};
  Resources resources = {};
  Findings* findings = nullptr;
  std::set<std::string> checked_files = {};  ///< Those that Parquet's rules have been applied to.

  Site site(std::string file, std::string place = {}) const { return {findings, std::move(file), std::move(place)}; }
};

/// An action that is not about a file. Its `kind` is `invalid` if there is none.
struct Stated {
  Json body = {};
  Site site = {};
};

/// Statistics of a file, as JSON text, and who gives them.
struct StatisticsClaim {
  std::string text = {};
  Site site = {};
};

/// An `add`, `remove` or `cdc`. It is held as text, which takes a quarter of the memory.
struct FileEntry {
  std::string text = {};
  std::string uri = {};
  std::string path = {};       ///< In the storage.
  std::string vector_id = {};  ///< Empty without a deletion vector.
  bool data_change = true;
  Site site = {};
  TablePointer first_table = nullptr;  ///< The definition under which the file was new, if that commit is there.
  std::vector<StatisticsClaim> checkpoint_claims = {};  ///< Those that differ from its own.
  Reservation memory = {};

  Json body() const;
  /// What a scan needs of it.
  delta::FileAction action() const;
  bool is_same_file(const FileEntry& other) const;
};

struct Ledger {
  Stated protocol = {};
  Stated metadata = {};
  Stated commit_info = {};
  Stated checkpoint_metadata = {};
  std::map<std::string, Stated> transactions = {};
  std::map<std::string, Stated> domains = {};
  std::map<std::string, FileEntry> adds = {};                             ///< By path.
  std::map<std::pair<std::string, std::string>, FileEntry> removes = {};  ///< By path and vector.
  std::vector<FileEntry> changes = {};
  std::vector<Stated> sidecars = {};
  int64_t actions = 0;
  bool starts_with_info = false;

  /// Reconciles the actions of a later commit with these.
  void apply(Ledger later);
};

enum class LogFile : uint8_t { commit, compaction, checkpoint, sidecar };

/// Adds the actions of a JSON or Parquet file, and checks each on its own. False if they could not all be read.
Result<bool> read_actions(Inquiry& inquiry, const std::string& path, LogFile kind, Ledger& ledger);
/// Checks an action, whose key is its kind, and adds it.
Status take_action(const Inquiry& inquiry, const Json& action, const Site& site, LogFile kind, Ledger& ledger);

/// Equal but for the order of members, and for members that are null or empty.
bool same_json(const Json& a, const Json& b);
/// For a message.
std::string brief(const Json& value);
/// Holds a member of `object`, if it is there, against the truth.
bool expect(const Site& site, Rule rule, const Json& object, std::string_view name, int64_t truth);

/// Applies Parquet's rules to a file, once. False if it is missing.
Result<bool> check_as_parquet(Inquiry& inquiry, const std::string& path);

}  // namespace lakekit::detail::rules
