// Small operations on actions.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/actions/actions.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE Timestamp from_millis(int64_t millis) {
  constexpr int64_t limit = INT64_MAX / 4000;  // leaves room to subtract two of them
  return Timestamp(Duration(std::clamp(millis, -limit, limit) * 1000));
}

LAKEKIT_INLINE RemoveFile removal_of(const AddFile& add, int64_t now_millis, bool data_change) {
  RemoveFile remove{add, now_millis};
  remove.data_change = data_change;
  if (!remove.deletion_vector) remove.stats.clear();
  return remove;
}

LAKEKIT_INLINE std::string path_key(std::string_view path) {
  if (path.starts_with("file:/")) path.remove_prefix(path.starts_with("file:///") ? 7 : 5);
  return percent_decode(path);
}

LAKEKIT_INLINE bool same_vector(const std::optional<DeletionVector>& a, const std::optional<DeletionVector>& b) {
  if (!a || !b) return !a && !b;
  return a->storage_type == b->storage_type && a->path_or_inline == b->path_or_inline && a->offset == b->offset;
}

LAKEKIT_INLINE std::string file_key(const FileAction& file) {
  const std::optional<DeletionVector>& vector = file.deletion_vector;
  if (!vector) return path_key(file.path);
  return concat(path_key(file.path), '\0', vector->storage_type, vector->path_or_inline, '@',
                vector->offset.value_or(-1));
}

}  // namespace lakekit::detail::delta
