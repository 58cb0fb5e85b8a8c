// A table's protocol and metadata, with all that follows from them.
#pragma once

#include <memory>
#include <vector>

#include "lakekit/detail/delta/actions/actions.hpp"
#include "lakekit/detail/delta/schema/properties.hpp"

namespace lakekit::detail::delta {

struct Definition {
  Protocol protocol = {};
  Metadata metadata = {};
  TableSettings settings = {};  ///< A feature that the protocol lacks is off here, whatever the properties say.
  Schema schema = {};           ///< Logical names; partition columns included.
  Schema physical = {};         ///< The same shape, with the names and field ids of the data files.
  std::vector<size_t> partition_fields = {};  ///< Positions in either schema, in partitioning order.

  bool is_partition_field(size_t index) const;
};

/// Parses and checks the schema, the partition columns and the column mapping.
Result<std::shared_ptr<const Definition>> define_table(Protocol protocol, Metadata metadata);

}  // namespace lakekit::detail::delta
