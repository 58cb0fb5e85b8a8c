// Reading an Apache Hudi table.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/scan/dataset.hpp"

namespace lakekit {
namespace detail::hudi {
struct View;
}

/// Which state of a Hudi table to open. The default is the latest, with log files merged in.
struct HudiOptions {
  std::optional<Version> version = std::nullopt;      ///< The instant time of a completed write.
  std::optional<Timestamp> timestamp = std::nullopt;  ///< The last write at or before it; instants are taken as UTC.
  bool read_optimized = false;                        ///< Only the base files.
  std::shared_ptr<Storage> storage = nullptr;         ///< Null: chosen by the path.
  Resources resources = {};
};

/// One state of a Hudi table. Immutable, cheap to copy and thread-safe.
///
/// A version is an instant time read as a number, such as 20240131081500123, so versions rise but are not consecutive.
/// A table without a completed write is at version 0.
class HudiSnapshot final : public Dataset {
 public:
  /// Reads the properties and the timeline, and lists the files. What cannot be read rightly is refused by name.
  static Result<HudiSnapshot> open(std::string_view path, const HudiOptions& options = {});

  /// With Hudi's `_hoodie_` columns in front, if the table fills them.
  const Schema& schema() const override;
  Version version() const override;
  /// The columns whose values the folder names hold; none if the folders are derived from them, as from a timestamp.
  std::vector<std::string> partition_columns() const override;
  /// The content of `hoodie.properties`.
  Properties properties() const override;
  Properties details() const override;
  /// Base files and log files.
  Result<std::vector<DataFile>> files() const override;
  Result<Scan> scan(const ScanOptions& options = {}) const override;
  Result<uint64_t> count(const ScanOptions& options = {}) const override;

  /// The instants of the active timeline, newest first; an opened older state leaves out the later ones. `parameters`
  /// has each one's `action` and `state`.
  Result<std::vector<HistoryEntry>> history() const override;

  /// What the writes from version `from` up to this one changed, write by write: the columns of `schema()`, then
  /// `_change_type`, `_commit_version` and `_commit_timestamp`, as in Delta's change data feed.
  Result<std::unique_ptr<BatchSource>> changes(Version from) const;

  /// For the library's own use.
  const std::shared_ptr<const detail::hudi::View>& view() const { return view_; }

 private:
  explicit HudiSnapshot(std::shared_ptr<const detail::hudi::View> view) : view_(std::move(view)) {}

  std::shared_ptr<const detail::hudi::View> view_;
};

}  // namespace lakekit
