// Helpers for the tests of row operations.
#pragma once

#include "table/fixture.hpp"

namespace testing {

inline constexpr TableType table_types[] = {TableType::copy_on_write, TableType::merge_on_read};

inline Result<RowReport> upsert_batch(Table& table, const Batch& rows, const UpsertOptions& options = {},
                                      const CommitOptions& commits = {}) {
  BatchList source(rows);
  return upsert(table, source, options, commits);
}

/// Rows of `op, id, seq, v`, for `flagged`.
inline Batch events(const std::vector<Row>& rows) {
  return batch_of("op string, id long, seq long, v string", rows);
}

/// For a table with the key `id` and the ordering column `seq`.
inline UpsertOptions flagged(TableType type) {
  return {.definition = {.key = {"id"}, .ordering = "seq", .type = type}, .op_column = "op"};
}

/// What one commit changed: each row, then its change type, sorted.
inline std::vector<std::string> changes_in(const Lake& lake, Version version) {
  ChangeCursor cursor =
      must(ChangeCursor::open(Lake::path, {.from = version, .to = version, .storage = lake.disk.storage()}));
  std::vector<std::string> texts = must(row_texts(cursor));
  for (std::string& text : texts) text.erase(text.rfind(',', text.rfind(',') - 1));
  return texts;
}

}  // namespace testing
