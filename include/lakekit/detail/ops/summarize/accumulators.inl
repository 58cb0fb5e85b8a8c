// Counts, sums and extremes.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/order/ranks.hpp"
#include "lakekit/detail/ops/summarize/accumulators.hpp"

namespace lakekit::detail::summary {

template <class State>
class PerGroup : public Accumulator {
 public:
  Status grow_to(size_t groups) override { return states_.grow_to(groups); }
  size_t byte_size() const override { return states_.size() * sizeof(State); }

 protected:
  /// Calls `update(state, row, group)` for each row that is not null in `shape`.
  template <class Update>
  void fold(const Members& members, const Column& shape, Update update) {
    if (shape.null_count == members.rows) return;
    const auto each_row = [&shape, rows = members.rows](auto visit) {
      if (shape.null_count != 0) return for_each_set_bit(shape.validity.data(), rows, visit);
      for (size_t row = 0; row < rows; ++row) visit(row);
    };
    State* const states = states_.begin();
    if (members.groups.empty()) {
      State only = *states;  // a copy can stay in registers
      each_row([&](size_t row) { update(only, row, 0); });
      *states = only;
    } else {
      each_row(
          [&, states, groups = members.groups.data()](size_t row) { update(states[groups[row]], row, groups[row]); });
    }
  }

  PlainArray<State> states_;
};

class Count final : public PerGroup<int64_t> {
 public:
  Status add(const Members& members, std::span<const Column> arguments) override {
    fold(members, arguments.empty() ? Column() : arguments[0], [](int64_t& count, size_t, uint32_t) { ++count; });
    return {};
  }

  Status add_answers(const Members& members, const Column& answers) override {
    fold(members, answers, [&](int64_t& count, size_t row, uint32_t) { count += answers.values.as<int64_t>()[row]; });
    return {};
  }

  Result<Column> finish() override {
    ColumnBuilder counts(TypeId::int64);
    for (const int64_t count : states_) counts.append_number(count);
    return counts.finish();
  }
};

template <class Number>
struct Total {
  Number sum = {};
  int64_t count = 0;
};

class RealSum final : public PerGroup<Total<double>> {
 public:
  explicit RealSum(bool averages) : averages_(averages) {}

  Status add(const Members& members, std::span<const Column> arguments) override {
    const Column& column = arguments[0];
    const auto add_up = [&](const auto* values) {
      fold(members, column, [values](Total<double>& total, size_t row, uint32_t) {
        total.sum += values[row];
        ++total.count;
      });
    };
    column.type.layout() == Layout::float32 ? add_up(column.values.as<float>()) : add_up(column.values.as<double>());
    return {};
  }

  Result<Column> finish() override {
    ColumnBuilder results(TypeId::float64);
    for (const auto& [sum, count] : states_) {
      count == 0 ? results.append_nulls() : results.append_number(averages_ ? sum / static_cast<double>(count) : sum);
    }
    return results.finish();
  }

 private:
  bool averages_;
};

/// Of integers and decimals, in 128 bits, so that only a result that does not fit is an overflow.
class ExactSum final : public PerGroup<Total<Int128>> {
 public:
  ExactSum(int scale, Field result) : scale_(scale), result_(std::move(result)) {}

  Status add(const Members& members, std::span<const Column> arguments) override {
    const Column& column = arguments[0];
    if (fits_int64(column.type.layout())) {
      LAKEKIT_TRY(const Buffer numbers, as_int64(column));
      fold(members, column, [values = numbers.as<int64_t>()](Total<Int128>& total, size_t row, uint32_t) {
        total.sum = total.sum + values[row];
        ++total.count;
      });
      return {};
    }
    bool fits = true;
    fold(members, column, [&](Total<Int128>& total, size_t row, uint32_t) {
      const std::optional<Int128> sum = checked_add(total.sum, integer_at(column, row));
      fits &= sum.has_value();
      total = {sum.value_or(0), total.count + 1};
    });
    return fits ? Status() : overflow();
  }

  Result<Column> finish() override {
    ColumnBuilder results(result_.type);
    const double unit = to_double(power_of_ten(scale_));
    for (const auto& [sum, count] : states_) {
      if (count == 0) {
        results.append_nulls();
      } else if (result_.type.is_float()) {
        results.append_number(to_double(sum) / (unit * static_cast<double>(count)));
      } else if (result_.type.is_integer() ? !sum.fits_int64() : !fits_precision(sum, 38)) {
        return overflow();
      } else {
        result_.type.is_integer() ? results.append_number(static_cast<int64_t>(sum.low)) : results.append_number(sum);
      }
    }
    return results.finish();
  }

 private:
  Error overflow() const {
    return fail(Errc::invalid_data, "computing ", quote(result_.name), ": overflow: the sum does not fit ",
                result_.type.is_integer() ? "a long; CAST the values to decimal(38,0)"
                                          : "38 digits; CAST the values to double");
  }

  int scale_;
  Field result_;
};

/// Where a group's best row so far is kept.
struct Best {
  static constexpr uint32_t none = UINT32_MAX;

  int64_t rank = INT64_MIN;
  uint32_t store = none;
  uint32_t row = 0;
};

/// Gives the first argument of the row whose last argument is least or greatest; of rows that tie, the first.
///
/// After each batch, the rows that became their group's best are copied to a new store. Stores are joined into one when
/// most of their rows have been beaten since.
class Extreme final : public PerGroup<Best> {
 public:
  Extreme(bool greatest, const Type& value, const Type& order)
      : greatest_(greatest), exact_(ordering::ranks_are_exact(order)), value_(value), order_(order) {}

  size_t byte_size() const override { return PerGroup::byte_size() + stored_bytes_; }

  Status add(const Members& members, std::span<const Column> arguments) override {
    const Column& values = arguments.front();
    if (values.null_count == members.rows) return {};
    const bool own_nulls = arguments.size() > 1 && values.null_count != 0;
    LAKEKIT_TRY(const Column orders, null_unless(arguments.back(), own_nulls ? values.validity.data() : nullptr));
    LAKEKIT_TRY(const Buffer ranks, ordering::ranks_of(orders));
    const auto store = static_cast<uint32_t>(stores_.size());
    stores_.push_back({values, orders});
    improved_.clear();
    fold(members, orders,
         [this, store, ranks = ranks.as<int64_t>(), flip = greatest_ ? int64_t{0} : -1](Best& best, size_t row,
                                                                                        uint32_t group) {
           const int64_t rank = ranks[row] ^ flip;
           if (rank < best.rank || (rank == best.rank && best.store != Best::none && (exact_ || !beats(row, best))))
             return;
           if (best.store != store) improved_.push_back(group);
           best = {rank, store, static_cast<uint32_t>(row)};
         });
    return keep_improved();
  }

  Result<Column> finish() override { return gather(&Store::values, value_); }

 private:
  struct Store {
    Column values;
    Column orders;  ///< Empty if ranks are exact.
  };

  /// `row` is of the latest store.
  bool beats(size_t row, Best best) const {
    const int order = compare_rows(stores_.back().orders, row, stores_[best.store].orders, best.row);
    return greatest_ ? order > 0 : order < 0;
  }

  static size_t size_of(const Store& store) {
    return detail::byte_size(store.values) + detail::byte_size(store.orders) + 1024;
  }

  static Status cut_to(Column& column, std::span<const uint32_t> rows) {
    LAKEKIT_TRY(const Column some, take(column, rows));
    LAKEKIT_TRY(column, without_dictionaries(some));
    return {};
  }

  Status keep_improved() {
    if (improved_.empty()) {
      stores_.pop_back();
      return {};
    }
    for (uint32_t at = 0; at < improved_.size(); ++at) improved_[at] = std::exchange(states_[improved_[at]].row, at);
    Store& store = stores_.back();
    if (exact_) store.orders = {};
    LAKEKIT_CHECK(cut_to(store.values, improved_));
    if (!exact_) LAKEKIT_CHECK(cut_to(store.orders, improved_));
    stored_bytes_ += size_of(store);
    return stored_bytes_ > 2 * joined_bytes_ + memory_share(256 << 10, 256) ? join_stores() : Status();
  }

  Result<Column> gather(Column Store::*part, const Type& type) {
    ColumnBuilder all(type);
    for (const Best& best : states_) {
      best.store == Best::none ? all.append_nulls() : all.append_rows(stores_[best.store].*part, best.row, 1);
    }
    return all.finish();
  }

  Status join_stores() {
    Store joined;
    LAKEKIT_TRY(joined.values, gather(&Store::values, value_));
    if (!exact_) {
      LAKEKIT_TRY(joined.orders, gather(&Store::orders, order_));
    }
    for (uint32_t group = 0; group < states_.size(); ++group) {
      if (Best& best = states_[group]; best.store != Best::none) best = {best.rank, 0, group};
    }
    stored_bytes_ = joined_bytes_ = size_of(joined);
    stores_.assign(1, joined);
    return {};
  }

  bool greatest_;
  bool exact_;
  Type value_;
  Type order_;
  std::vector<Store> stores_;
  std::vector<uint32_t> improved_;  // groups, and then their rows
  size_t stored_bytes_ = 0;
  size_t joined_bytes_ = 0;
};

LAKEKIT_INLINE std::unique_ptr<Accumulator> Accumulator::make(Function function, std::span<const Field> arguments,
                                                              const Field& result) {
  if (function == Function::count) return std::make_unique<Count>();
  if (function == Function::min || function == Function::max) {
    return std::make_unique<Extreme>(function == Function::max, arguments.front().type, arguments.back().type);
  }
  if (arguments[0].type.is_float()) return std::make_unique<RealSum>(function == Function::avg);
  return std::make_unique<ExactSum>(arguments[0].type.scale(), result);
}

}  // namespace lakekit::detail::summary
