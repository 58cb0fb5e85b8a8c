// `ARROW:schema`: what Arrow's writers keep in the footer about the types that Parquet lacks.
#pragma once

#include "lakekit/detail/parquet/read/file/tree.hpp"

namespace lakekit::detail::pq_read {

/// Notes the unit of each duration in `tree.schema`, as data/durations.hpp describes. What is malformed says nothing.
void note_durations(const pq::FileMetadata& metadata, Tree& tree);

}  // namespace lakekit::detail::pq_read
