// Fresh row ids for the files of a commit.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/publish.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"

namespace lakekit::detail::delta {

inline constexpr const char* row_tracking_domain = "delta.rowTracking";

inline bool tracks_rows(const Definition* before, const Actions& actions) {
  if (!before && (!actions.protocol || !actions.metadata)) return false;
  if (!has_feature(actions.protocol ? *actions.protocol : before->protocol, "rowTracking")) return false;
  const Properties& configuration = (actions.metadata ? *actions.metadata : before->metadata).configuration;
  const auto suspended = configuration.find("delta.rowTrackingSuspended");
  return suspended == configuration.end() || !equals_ignoring_case(suspended->second, "true");
}

inline Result<int64_t> row_id_high_water_mark(const LogHead& head) {
  const auto domain = head.domains->find(row_tracking_domain);
  if (domain == head.domains->end()) return -1;
  const Result<json::Node> configuration = json::parse(domain->second.configuration);
  if (configuration) {
    if (const std::optional<int64_t> mark = (*configuration)["rowIdHighWaterMark"].integer()) return *mark;
  }
  return fail(Errc::corrupt, head.location.path, ": the domain ", row_tracking_domain, " has no high-water mark");
}

LAKEKIT_INLINE Status assign_row_ids(const LogHead& head, Actions& actions) {
  if (!tracks_rows(head.definition.get(), actions)) return {};
  LAKEKIT_TRY(const int64_t old_mark, row_id_high_water_mark(head));
  int64_t mark = old_mark;
  for (AddFile& add : actions.adds) {
    if (!add.default_row_commit_version) add.default_row_commit_version = head.version + 1;
    if (add.base_row_id) continue;
    const std::optional<int64_t> rows = record_count(add.stats);
    if (!rows || mark >= INT64_MAX - *rows) {
      return fail(Errc::unsupported, add.path, ": the feature 'rowTracking' needs the file's row count");
    }
    add.base_row_id = mark + 1;
    mark += *rows;
  }
  if (mark != old_mark) actions.domains.push_back({row_tracking_domain, concat("{\"rowIdHighWaterMark\":", mark, '}')});
  return {};
}

}  // namespace lakekit::detail::delta
