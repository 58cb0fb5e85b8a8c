// Reading whatever some paths name: tables, text and Parquet files, folders and patterns.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "lakekit/api/query/dataset.hpp"
#include "lakekit/api/text/input.hpp"

namespace lakekit {

/// As `open_inputs`, and a path may also be a Delta or Hudi table, which is read at its newest version.
Result<std::unique_ptr<BatchSource>> open_sources(std::span<const std::string> paths, const InputOptions& options = {});

/// Options of `open_sources_as_dataset`.
struct SourceOptions {
  DatasetOptions dataset = {};  ///< Its storage and resources hold for `input` too.
  InputOptions input = {};
  std::optional<uint64_t> most_rows = std::nullopt;  ///< No scan will want more than the first so many rows.
};

/// The same sources, to be filtered, counted or scanned more than once. A table or Parquet files are read where they
/// lie. Anything else is read now, into a nameless Parquet file in `$TMPDIR`.
Result<std::unique_ptr<Dataset>> open_sources_as_dataset(std::span<const std::string> paths,
                                                         const SourceOptions& options = {});

}  // namespace lakekit
