// What a record holds: a transaction id, a schema and rows. docs/journal-format.md has the layout.
#pragma once

#include <optional>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/table/definition.hpp"
#include "lakekit/detail/delta/log/head.hpp"

namespace lakekit::detail::journal {

/// Turns rows of one schema into payloads. Once its buffer has grown, it allocates nothing.
class PayloadWriter {
 public:
  /// Refuses a schema whose rows might not fit `table`.
  Status bind(const Schema& schema, const delta::LogHead& head);

  Status start(const std::optional<TxnId>& txn);
  /// Refuses a null or a string that the table does not allow. `start` counts the rows before these, for the message.
  Status add(const Batch& rows, size_t start);
  Bytes bytes() const { return payload_.bytes(); }
  void release_memory() { payload_ = {}; }

 private:
  Result<std::vector<Field>> describe(std::span<const Field> given, std::span<const Field> logical,
                                      std::span<const Field> physical);
  void put(const void* bytes, size_t size);
  void put_count(size_t count);
  void put_text(std::string_view text);
  void put_value(const Field& field, const Column& column, size_t row);

  std::vector<Field> fields_;        // nullable only where the table is too
  std::vector<uint8_t> partitions_;  // by field
  Buffer schema_;
  Buffer payload_;
  Status status_;
};

/// The rows of some payloads, in a table's present schema.
class GatheredRows {
 public:
  /// `table` must outlive it.
  explicit GatheredRows(const delta::LogHead& table) : builder(table.definition->schema), table_(table) {}

  /// Passes over a payload whose transaction id the table or an earlier payload has.
  Status add(Bytes payload, uint64_t rows);

  BatchBuilder builder;
  std::vector<delta::SetTransaction> transactions;

 private:
  bool claim(std::string_view app, int64_t number);

  const delta::LogHead& table_;
};

}  // namespace lakekit::detail::journal
