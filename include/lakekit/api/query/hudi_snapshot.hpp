// Reading an Apache Hudi table.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/query/dataset.hpp"

namespace lakekit {
namespace detail::hudi {
struct View;
}

/// One state of a Hudi table. Immutable, cheap to copy and thread-safe.
///
/// A version is an instant time read as a number, such as 20240131081500123, so versions rise but are not consecutive.
/// A table without a completed write is at version 0.
class HudiSnapshot final : public Dataset {
 public:
  /// Reads the properties and the timeline, and lists the files. What cannot be read rightly is refused by name.
  /// `as_of` picks a completed write of the active timeline; instants are taken as UTC.
  static Result<HudiSnapshot> open(std::string_view path, const DatasetOptions& options = {});

  /// With Hudi's `_hoodie_` columns in front, if the table fills them.
  LAKEKIT_INLINE const Schema& schema() const override;
  LAKEKIT_INLINE Version version() const override;
  /// The columns whose values the folder names hold; none if the folders are derived from them, as from a timestamp.
  LAKEKIT_INLINE std::vector<std::string> partition_columns() const override;
  /// The content of `hoodie.properties`.
  LAKEKIT_INLINE Properties properties() const override;
  LAKEKIT_INLINE Properties details() const override;
  /// Base files and log files.
  LAKEKIT_INLINE Result<std::vector<DataFile>> files() const override;
  LAKEKIT_INLINE Result<Scan> scan(const ScanOptions& options = {}) const override;
  LAKEKIT_INLINE Result<uint64_t> count(const ScanOptions& options = {}) const override;

  /// The instants of the active timeline, newest first; an opened older state leaves out the later ones. `parameters`
  /// has each one's `action` and `state`.
  LAKEKIT_INLINE Result<std::vector<HistoryEntry>> history() const override;

  /// For the library's own use.
  const std::shared_ptr<const detail::hudi::View>& view() const { return view_; }

 private:
  explicit HudiSnapshot(std::shared_ptr<const detail::hudi::View> view) : view_(std::move(view)) {}

  std::shared_ptr<const detail::hudi::View> view_;
};

}  // namespace lakekit
