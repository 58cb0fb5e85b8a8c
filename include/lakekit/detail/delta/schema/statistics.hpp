// Per-file statistics, to and from the JSON in `add.stats`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::delta {

/// Our addition to the statistics: `false` promises that a float column with a maximum holds no NaN.
inline constexpr std::string_view nan_above_max_key = "nanAboveMax";

/// Where a file's statistics came from. Ours say so in their second key.
enum class StatisticsOrigin : uint8_t {
  unknown,  ///< Another engine, or a lakekit that did not say yet.
  footer,   ///< `convert` took them from the file, as far as its writer is trusted.
  rows,     ///< lakekit computed them from the rows. Only these may stand in for reading the file.
};
StatisticsOrigin statistics_origin(std::string_view stats);

/// A column that is not a struct, and lies in no list or map.
struct StatisticsLeaf {
  std::vector<size_t> path = {};        ///< Field positions in the table's schema.
  std::vector<std::string> names = {};  ///< Physical names along that path.
  Type type = {};
  bool widened = false;  ///< Older files may have a narrower type.
};

/// The leaves that get statistics under the table's properties, in schema order. Key and ordering columns always do;
/// partition columns never. `required` has the physical names of more that do.
std::vector<StatisticsLeaf> statistics_leaves(const Definition& table,
                                              std::span<const std::vector<std::string>> required = {});
/// The leaf at `path`.
StatisticsLeaf leaf_at(const Definition& table, std::span<const size_t> path);

/// What a writer knows of one leaf in one file. A null bound is unknown.
struct LeafSummary {
  Value min = {};
  Value max = {};  ///< Not counting NaN.
  std::optional<int64_t> null_count = std::nullopt;
  bool has_nan = false;  ///< Or may have.
};

/// The JSON for a file. Cuts strings, rounds timestamps outwards, and omits bounds that JSON or peers cannot hold.
/// `summaries` has an entry for each of `leaves`, which are in schema order.
std::string statistics_to_json(int64_t rows, std::span<const StatisticsLeaf> leaves,
                               std::span<const LeafSummary> summaries,
                               StatisticsOrigin origin = StatisticsOrigin::rows);

/// `numRecords`, which counts deleted rows too.
std::optional<int64_t> record_count(std::string_view stats);
/// That, less the rows of the deletion vector.
std::optional<uint64_t> live_record_count(const FileAction& file);
/// The statistics for a file that gets a deletion vector: with `numRecords`, and `tightBounds` false.
std::string with_loose_bounds(std::string_view stats, int64_t rows);

}  // namespace lakekit::detail::delta
