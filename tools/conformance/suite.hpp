// Generating the suite. Nothing in it depends on the time or on chance: every run gives the same bytes.
#pragma once

#include <map>
#include <string>

#include "conformance/check.hpp"
#include "lakekit/api/parquet/writer.hpp"

namespace lakekit::conformance {

/// The suite while it is being made, in memory. It keeps the first failure, so that cases read as plain descriptions.
class Suite {
 public:
  /// By path, relative to the suite's folder.
  std::map<std::string, std::string> files;

  /// The value, or after a failure a default one.
  template <class T>
  T take(Result<T> result) {
    if (result) return *std::move(result);
    if (status_) status_ = std::move(result).error();
    return T{};
  }

  Schema schema(std::string_view text) { return take(Schema::parse(text)); }
  /// The bytes of a Parquet file.
  std::string parquet(const Batch& batch, const ParquetWriteOptions& options = {});
  std::string parquet(const Rows& rows, const Schema& schema, const ParquetWriteOptions& options = {});

  /// Adds a check that must give `rows`, which go to the file `check.expected`.
  void expect(Check check, const Rows& rows, const Schema& schema);
  /// Adds a check as it is; without `expected`, it must be refused.
  void add(const Check& check);

  const Status& status() const { return status_; }
  size_t checks() const { return checks_; }

 private:
  Status status_;
  size_t checks_ = 0;
};

void add_parquet_cases(Suite& suite);
void add_stored_cases(Suite& suite);
void add_delta_cases(Suite& suite);
void add_vector_cases(Suite& suite);

/// Writes the suite into a folder that is empty or missing, and gives the number of checks.
Result<size_t> generate(std::string_view folder);

}  // namespace lakekit::conformance
