// Plain structs as rows.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "lakekit/detail/data/struct_mapping.hpp"

// Visits each macro argument. The rescans allow up to 256 of them.
#define LAKEKIT_DETAIL_RESCAN_4(...) __VA_ARGS__
#define LAKEKIT_DETAIL_RESCAN_3(...) \
  LAKEKIT_DETAIL_RESCAN_4(LAKEKIT_DETAIL_RESCAN_4(LAKEKIT_DETAIL_RESCAN_4(LAKEKIT_DETAIL_RESCAN_4(__VA_ARGS__))))
#define LAKEKIT_DETAIL_RESCAN_2(...) \
  LAKEKIT_DETAIL_RESCAN_3(LAKEKIT_DETAIL_RESCAN_3(LAKEKIT_DETAIL_RESCAN_3(LAKEKIT_DETAIL_RESCAN_3(__VA_ARGS__))))
#define LAKEKIT_DETAIL_RESCAN_1(...) \
  LAKEKIT_DETAIL_RESCAN_2(LAKEKIT_DETAIL_RESCAN_2(LAKEKIT_DETAIL_RESCAN_2(LAKEKIT_DETAIL_RESCAN_2(__VA_ARGS__))))
#define LAKEKIT_DETAIL_RESCAN(...) \
  LAKEKIT_DETAIL_RESCAN_1(LAKEKIT_DETAIL_RESCAN_1(LAKEKIT_DETAIL_RESCAN_1(LAKEKIT_DETAIL_RESCAN_1(__VA_ARGS__))))
#define LAKEKIT_DETAIL_CALL ()
#define LAKEKIT_DETAIL_MEMBERS_AGAIN() LAKEKIT_DETAIL_MEMBERS
#define LAKEKIT_DETAIL_MEMBERS(Struct, member, ...) \
  lakekit_visit(#member, &Struct::member);          \
  __VA_OPT__(LAKEKIT_DETAIL_MEMBERS_AGAIN LAKEKIT_DETAIL_CALL(Struct, __VA_ARGS__))

/// Names the members of `Struct` that are columns: `LAKEKIT_FIELDS(Reading, at, sensor, celsius)`, next to the struct.
///
/// A member is a `bool`, a number, an enum, a `std::string`, a `std::vector<std::byte>` (binary), a `std::chrono` time
/// point or duration, another such struct, or a `std::optional` (nullable), `std::vector` or `std::map` of these.
#define LAKEKIT_FIELDS(Struct, ...)                                      \
  template <class LakekitVisit>                                          \
  void lakekit_fields(const Struct*, LakekitVisit&& lakekit_visit) {     \
    LAKEKIT_DETAIL_RESCAN(LAKEKIT_DETAIL_MEMBERS(Struct, __VA_ARGS__, )) \
  }

namespace lakekit {

/// The columns of a struct that has `LAKEKIT_FIELDS`.
template <class Row>
Schema schema_of() {
  return detail::mapping::fields_of<Row>();
}

/// Structs in memory, as a stream of batches. It borrows them, so they must outlive it.
template <class Row>
class StructSource final : public BatchSource {
 public:
  explicit StructSource(std::span<const Row> rows) : rows_(rows), builder_(schema_of<Row>()) {}
  /// A temporary would be gone before it is read.
  explicit StructSource(std::vector<Row>&&) = delete;

  const Schema& schema() const override { return builder_.schema(); }

  Result<const Batch*> next() override {
    start_ += batch_.rows;
    batch_ = {};
    if (start_ == rows_.size()) return nullptr;
    const std::span<const Row> part = rows_.subspan(start_, std::min(default_batch_rows, rows_.size() - start_));
    size_t index = 0;
    detail::mapping::for_each_member<Row>([&](std::string_view, auto member) {
      ColumnBuilder& column = builder_.column(index++);
      for (const Row& row : part) detail::mapping::append(column, row.*member);
    });
    LAKEKIT_TRY(batch_, builder_.finish());
    return &batch_;
  }

  std::string place_of(size_t row) const override { return detail::concat("row ", start_ + row + 1); }

 private:
  std::span<const Row> rows_;
  size_t start_ = 0;
  BatchBuilder builder_;
  Batch batch_;
};

/// So that `StructSource source(rows);` finds the type.
template <class Row>
StructSource(const std::vector<Row>&) -> StructSource<Row>;

/// The rows of a batch as structs. Members are matched to columns by name and converted without loss; other columns are
/// passed over. A null or a missing column needs a `std::optional` member.
template <class Row>
Result<std::vector<Row>> read_structs(const Batch& batch) {
  LAKEKIT_TRY(const Column fitted, detail::mapping::fit(batch, schema_of<Row>()));
  std::vector<Row> rows(batch.rows);
  size_t index = 0;
  detail::mapping::for_each_member<Row>([&](std::string_view, auto member) {
    const Column& column = fitted.children[index++];
    for (size_t row = 0; row < batch.rows; ++row) detail::mapping::read(column, row, rows[row].*member);
  });
  return rows;
}

/// All the remaining rows of a stream as structs. To keep memory bounded, read a batch at a time instead.
template <class Row>
Result<std::vector<Row>> read_structs(BatchSource& source) {
  std::vector<Row> rows;
  while (true) {
    Result<const Batch*> batch = source.next();
    if (!batch && batch.error().code() != Errc::widened) return std::move(batch).error();
    if (!batch) {
      rows.clear();
      continue;
    }
    if (!*batch) return rows;
    LAKEKIT_TRY(std::vector<Row> part, read_structs<Row>(**batch));
    rows.insert(rows.end(), std::make_move_iterator(part.begin()), std::make_move_iterator(part.end()));
  }
}

}  // namespace lakekit
