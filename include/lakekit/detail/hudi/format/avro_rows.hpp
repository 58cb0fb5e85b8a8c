// Avro records as columns.
#pragma once

#include <vector>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/hudi/avro/avro.hpp"

namespace lakekit::detail::hudi {

/// The fields of a record, all nullable. A union of several types is `Errc::unsupported`.
Result<Schema> schema_of_record(const avro::Node& record);

/// Decodes records of one schema into a batch.
class RecordDecoder {
 public:
  /// Keeps the fields that `wanted` names, in the record's own order and types.
  static Result<RecordDecoder> create(avro::NodePtr record, const Schema& wanted);

  /// False if the bytes are not one such record.
  bool append(Bytes bytes);
  Result<Batch> finish() { return builder_.finish(); }

 private:
  RecordDecoder(avro::NodePtr record, std::vector<bool> kept, Schema schema)
      : record_(std::move(record)), kept_(kept.begin(), kept.end()), builder_(std::move(schema)) {}

  avro::NodePtr record_;
  std::vector<uint8_t> kept_;
  BatchBuilder builder_;
};

}  // namespace lakekit::detail::hudi
