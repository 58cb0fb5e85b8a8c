// `scan_ordered`.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/summarize.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/expr/syntax/phrases.hpp"
#include "lakekit/detail/ops/order/cutoff.hpp"
#include "lakekit/detail/ops/order/values.hpp"

namespace lakekit {
namespace detail::ordering {

/// Takes `ASC`, `DESC` and `NULLS FIRST` or `NULLS LAST` from the end of an item.
inline Direction take_direction(std::string_view& sql) {
  std::optional<bool> nulls_first;
  for (const char* place : {"first", "last"}) {
    std::string_view rest = sql;
    if (nulls_first || !expr::take_last(rest, place) || !expr::take_last(rest, "nulls")) continue;
    nulls_first = place[0] == 'f';
    sql = rest;
  }
  const bool descending = expr::take_last(sql, "desc");
  if (!descending) expr::take_last(sql, "asc");
  return {descending, nulls_first.value_or(!descending)};
}

/// The values are the keys, and then the columns that come out.
struct Order {
  RowValues values;
  Expr first_key = {};
  std::vector<Direction> directions = {};
  std::vector<Field> fields = {};

  Status add_key(std::string_view item) {
    directions.push_back(take_direction(item));
    LAKEKIT_TRY(const Expr key, column_or_sql(item, values.source()));
    LAKEKIT_CHECK(values.add(key));
    if (values.values().back().columns().empty()) return fail(Errc::invalid_argument, "name a column to order by");
    if (first_key.empty()) first_key = key;
    return {};
  }

  Status add_column(const std::string& name) {
    LAKEKIT_TRY(const Type type, values.add(col(name)));
    const auto index = values.source().find(name);
    fields.push_back(index ? values.source()[*index] : Field{name, type});
    return {};
  }

  static Result<Order> make(const Schema& source, std::string_view sql, const ScanOptions& options) {
    Order order = {RowValues(source)};
    for (const std::string_view item : expr::list_items(sql)) {
      if (const Status added = order.add_key(item); !added) return added.error().at("ordering by ", quote(item));
    }
    for (const std::string& name : options.columns) LAKEKIT_CHECK(order.add_column(name));
    for (size_t column = 0; options.columns.empty() && column < source.size(); ++column) {
      LAKEKIT_CHECK(order.add_column(source[column].name));
    }
    return order;
  }
};

class SortedRows final : public BatchSource {
 public:
  SortedRows(const Order& order, const ScanOptions& options)
      : memory_(BudgetScope::current()),
        sorter_(order.values.schema(), order.directions, options.limit),
        batch_rows_(std::max<size_t>(options.batch_rows, 1)),
        batch_{.schema = order.fields} {}

  Sorter& sorter() { return sorter_; }
  const Schema& schema() const override { return batch_.schema; }

  Result<const Batch*> next() override {
    const BudgetScope budget(memory_);
    batch_.columns.clear();
    if (given_ == sorted_.rows) {
      LAKEKIT_TRY(sorted_, sorter_.next());
      given_ = 0;
    }
    if (sorted_.rows == 0) return nullptr;
    batch_.rows = std::min(batch_rows_, sorted_.rows - given_);
    for (const Column& column : std::span(sorted_.columns).last(schema().size())) {
      LAKEKIT_TRY(batch_.columns.emplace_back(), slice(column, given_, batch_.rows));
    }
    given_ += batch_.rows;
    return &batch_;
  }

 private:
  std::shared_ptr<MemoryBudget> memory_;
  Sorter sorter_;
  size_t batch_rows_;
  Batch sorted_;
  size_t given_ = 0;  // of `sorted_`
  Batch batch_;
};

inline Result<Answer> order_stream(BatchSource& source, std::string_view sql, const ScanOptions& options) {
  LAKEKIT_TRY(Order order, Order::make(source.schema(), sql, options));
  auto sorted = std::make_unique<SortedRows>(order, options);
  LAKEKIT_CHECK(
      order.values.read(source, options.where, [&](const Batch& rows) { return sorted->sorter().add(rows); }));
  LAKEKIT_CHECK(sorted->sorter().finish());
  return Answer{std::move(sorted)};
}

}  // namespace detail::ordering

LAKEKIT_INLINE Result<Answer> scan_ordered(const Dataset& dataset, std::string_view order_by,
                                           const ScanOptions& options) {
  using namespace detail::ordering;
  const ScanOptions given = settled(options, dataset);
  const detail::BudgetScope budget(given.resources.memory);
  LAKEKIT_TRY(Order order, Order::make(dataset.schema(), order_by, given));
  Cutoff cutoff;
  if (given.limit) {
    LAKEKIT_TRY(cutoff, find_cutoff(dataset, order.first_key, order.directions[0], given));
  }
  LAKEKIT_TRY(Scan scan, dataset.scan({.columns = order.values.needed(),
                                       .where = given.where && cutoff.filter,
                                       .resources = given.resources}));
  auto sorted = std::make_unique<SortedRows>(order, given);
  LAKEKIT_CHECK(order.values.read(scan, [&](const Batch& rows) { return sorted->sorter().add(rows); }));
  LAKEKIT_CHECK(sorted->sorter().finish());
  ScanMetrics metrics = scan.metrics();
  metrics.files_read = std::max(metrics.files_read, cutoff.files_read);  // each pass took the likeliest ones
  metrics.bytes_read += cutoff.bytes_read;
  return Answer{std::move(sorted), metrics};
}

LAKEKIT_INLINE Result<Answer> scan_ordered(BatchSource& rows, std::string_view order_by, const ScanOptions& options) {
  const detail::BudgetScope budget(options.resources.memory);
  while (true) {
    Result<Answer> answer = detail::ordering::order_stream(rows, order_by, options);
    if (answer || answer.error().code() != Errc::widened) return answer;
  }
}

}  // namespace lakekit
