// Keeping durations of two units out of one column.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/durations.hpp"

namespace lakekit::detail {

LAKEKIT_INLINE Status share_duration_units(Field& field, const Field& other) {
  for (const auto& [key, unit] : other.metadata) {
    if (!key.starts_with(duration_unit_key)) continue;
    const std::string& own = field.metadata.emplace(key, unit).first->second;
    if (own == unit) continue;
    return fail(Errc::invalid_data, "column ", quote(field.name + key.substr(duration_unit_key.size())),
                " holds durations in ", printable(unit), ", not in ", printable(own), "; convert them to one unit");
  }
  return {};
}

}  // namespace lakekit::detail
