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
#define LAKEKIT_DETAIL_MEMBERS(member, ...)                                                    \
  if constexpr (!requires { &LakekitRow::member; }) {                                          \
    ::lakekit::detail::mapping::no_such_member<#member>();                                     \
  } else if constexpr (!::lakekit::detail::mapping::Storable<decltype(&LakekitRow::member)>) { \
    ::lakekit::detail::mapping::unsupported_member<&LakekitRow::member>();                     \
  } else {                                                                                     \
    lakekit_visit(#member, &LakekitRow::member);                                               \
  }                                                                                            \
  __VA_OPT__(LAKEKIT_DETAIL_MEMBERS_AGAIN LAKEKIT_DETAIL_CALL(__VA_ARGS__))

/// Names the members of `Struct` that are columns: `LAKEKIT_FIELDS(Reading, at, sensor, celsius)`, next to the struct.
///
/// A member is a `bool`, a number, an enum, text (`std::string` or `char[N]`), binary (`std::vector<std::byte>` or
/// `uint8_t[N]`), a `std::chrono` time point or duration, another such struct, or a `std::optional` (nullable), array,
/// `std::vector` or `std::map` of these. The struct may be packed.
#define LAKEKIT_FIELDS(Struct, ...)                                                   \
  template <class LakekitVisit, class LakekitRow = Struct>                            \
  void lakekit_fields(const Struct*, [[maybe_unused]] LakekitVisit&& lakekit_visit) { \
    LAKEKIT_DETAIL_RESCAN(LAKEKIT_DETAIL_MEMBERS(__VA_ARGS__, ))                      \
  }

namespace lakekit {

/// Structs that lie side by side: a `std::vector`, a `std::array`, a `std::span` or a C array of them.
template <class Rows>
concept StructRange = std::is_class_v<typename decltype(std::span(std::declval<const Rows&>()))::value_type>;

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
    detail::mapping::append_rows(builder_, part);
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
  std::vector<Row> rows = detail::mapping::fresh_rows<Row>(batch.rows);
  LAKEKIT_CHECK(detail::mapping::read_rows(fitted, 0, std::span<Row>(rows)));
  return rows;
}

/// All the remaining rows of a stream as structs. To keep memory bounded, use `for_each_struct` instead.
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

/// Calls `visit(Row&)` for each remaining row of a stream, holding one batch of structs at a time. `visit` returns
/// nothing, or a `Status` whose failure ends the walk. It may move from the row.
template <class Row, class Visit>
Status for_each_struct(BatchSource& source, Visit&& visit) {
  return for_each_batch(source, [&visit](const Batch& batch) -> Status {
    LAKEKIT_TRY(std::vector<Row> rows, read_structs<Row>(batch));
    for (Row& row : rows) {
      if constexpr (std::is_void_v<decltype(visit(row))>) {
        visit(row);
      } else {
        LAKEKIT_CHECK(visit(row));
      }
    }
    return {};
  });
}

}  // namespace lakekit
