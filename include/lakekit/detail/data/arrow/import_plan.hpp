// What an Arrow schema says about reading its arrays.
#pragma once

#include <vector>

#include "lakekit/api/data/arrow_abi.h"
#include "lakekit/detail/data/arrow/formats.hpp"

namespace lakekit::detail::arrow {

/// How the length of each string or list is given.
enum class Extent : uint8_t { offsets32, offsets64, views, fixed };

struct ImportPlan {
  Field field = {};
  Layout stored = Layout::none;  ///< With a dictionary, of the indices.
  int32_t scale = 1;             ///< As `Format::scale`.
  Extent extent = Extent::offsets32;
  size_t list_size = 0;  ///< For `Extent::fixed`.
  bool encoded = false;  ///< The one child is then the plan of the dictionary.
  std::vector<ImportPlan> children = {};
};

/// The plan for a batch: `schema` must be a struct.
Result<ImportPlan> plan_import(const ArrowSchema& schema);

}  // namespace lakekit::detail::arrow
