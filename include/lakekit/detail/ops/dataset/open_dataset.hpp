// Finding out what a path holds.
#pragma once

#include <memory>
#include <string>

#include "lakekit/api/storage/storage.hpp"

namespace lakekit::detail::dataset {

enum class DatasetKind : uint8_t { delta, hudi, parquet };

/// What is at a path, and the storage and path within it that reach it.
struct FoundDataset {
  DatasetKind kind;
  std::shared_ptr<Storage> storage;
  std::string path;
};

/// `storage` may be null.
Result<FoundDataset> find_dataset(std::string_view path, std::shared_ptr<Storage> storage);

}  // namespace lakekit::detail::dataset
