// Opening whatever a path holds.
#pragma once

#include <memory>
#include <string_view>

#include "lakekit/scan/dataset.hpp"
#include "lakekit/table/table.hpp"

namespace lakekit {

/// Opens a Delta table, a Hudi table or a Parquet file, for reading. A folder that is both kinds of table is Delta.
Result<std::unique_ptr<Dataset>> open_dataset(std::string_view path, const DatasetOptions& options = {});

namespace detail::table {

enum class DatasetKind : uint8_t { delta, hudi, parquet };

/// What is at a path, and the storage and path within it that reach it.
struct FoundDataset {
  DatasetKind kind;
  std::shared_ptr<Storage> storage;
  std::string path;
};

/// `storage` may be null.
Result<FoundDataset> find_dataset(std::string_view path, std::shared_ptr<Storage> storage);

}  // namespace detail::table
}  // namespace lakekit
