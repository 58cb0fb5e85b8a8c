// Opening inputs, in steps.
#pragma once

#include <functional>
#include <memory>

#include "lakekit/api/query/scan.hpp"
#include "lakekit/detail/input/files/listing.hpp"
#include "lakekit/detail/input/text/source.hpp"

namespace lakekit::detail::input {

/// What an input may be besides CSV, JSON Lines and Parquet. Either may be null.
struct Formats {
  /// Reads every file, in a text format of its own.
  std::function<std::unique_ptr<TextSource>(Window, const InputOptions&)> text = nullptr;
  /// Opens a Delta or Hudi table.
  Result<std::unique_ptr<Input>> (*table)(const std::string& path, const InputOptions&) = nullptr;
};

/// `open_inputs`, with more formats.
Result<std::unique_ptr<BatchSource>> open_all(std::span<const std::string> paths, const InputOptions& options,
                                              const Formats& formats);
/// The same for inputs that are listed already.
Result<std::unique_ptr<BatchSource>> open_listed(const Listing& listing, const InputOptions& options,
                                                 const Formats& formats);

/// By its first bytes and its name.
InputFormat format_of(const InputFile& file);

/// Rows that `start` scans, as often as they are wanted, with their columns named as the target's.
Result<std::unique_ptr<Input>> open_scanned(std::function<Result<Scan>()> start, const InputOptions& options);

}  // namespace lakekit::detail::input
