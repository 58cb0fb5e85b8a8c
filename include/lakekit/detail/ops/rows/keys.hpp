// Record keys: which columns make them, and hashing them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/query/expr.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::rows {

/// The columns that say which record a row is, and which version of it, by position in the table's schema.
struct Identity {
  std::vector<size_t> key = {};
  std::optional<size_t> ordering = std::nullopt;

  static Result<Identity> of(const delta::Definition& table);

  /// The key, then the ordering column. The batches that an upsert joins all start with these.
  std::vector<size_t> columns() const;
  /// Refuses rows, in the table's schema, whose key or ordering value is null.
  Status check_present(const delta::Definition& table, const Batch& rows, const BatchSource* source) const;
};

/// Names rows by the values of some columns, for messages about rows that come from no one input line.
class KeyPlaces final : public BatchSource {
 public:
  KeyPlaces(std::span<const size_t> key, const Batch& rows) : key_(key), rows_(rows) {}

  const Schema& schema() const override { return rows_.schema; }
  Result<const Batch*> next() override { return nullptr; }
  LAKEKIT_INLINE std::string place_of(size_t row) const override;

 private:
  std::span<const size_t> key_;
  const Batch& rows_;
};

/// The columns at `positions`, as expressions.
std::vector<Expr> columns_at(const Schema& schema, std::span<const size_t> positions);
/// The columns of `batch` from `first` on, as a batch of `schema`.
Batch columns_from(const Batch& batch, size_t first, const Schema& schema);
/// A batch of `columns`, whose names do not matter.
Batch unnamed_batch(std::vector<Column> columns);

/// The order of two rows by their first `width` columns.
int compare_keys(const Batch& a, size_t a_row, const Batch& b, size_t b_row, size_t width);
/// A hash of each row's first `width` columns. Keys that `compare_keys` finds equal get the same one.
Status hash_keys(const Batch& rows, size_t width, std::vector<uint64_t>& hashes);
/// Spreads hashes evenly over `count` buckets, at most 2^20.
std::vector<uint32_t> buckets_of(std::span<const uint64_t> hashes, uint32_t count);

/// Tells that most keys are not among some, at the price of one cache line each.
class KeyFilter {
 public:
  /// It takes four bytes for each key, or what the memory limit allows.
  static Result<KeyFilter> make(uint64_t keys);

  void add(uint64_t hash) { words_.as<uint64_t>()[word_of(hash)] |= bits_of(hash); }
  /// Leaves the hashes that may have been added, and returns the positions that they had.
  std::vector<uint32_t> sift(std::vector<uint64_t>& hashes) const;

 private:
  size_t word_of(uint64_t hash) const { return static_cast<size_t>(hash >> 18) & mask_; }
  static uint64_t bits_of(uint64_t hash) {
    return uint64_t{1} << (hash & 63) | uint64_t{1} << (hash >> 6 & 63) | uint64_t{1} << (hash >> 12 & 63);
  }

  Buffer words_;
  size_t mask_ = 0;
};

}  // namespace lakekit::detail::rows
