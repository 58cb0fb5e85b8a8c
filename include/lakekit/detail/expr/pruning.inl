// Evaluating a filter on statistics. Each test yields the answers it might give, so NOT only swaps them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/evaluate.hpp"
#include "lakekit/detail/expr/functions/function.hpp"
#include "lakekit/detail/expr/functions/kernels.hpp"
#include "lakekit/detail/expr/pruning.hpp"
#include "lakekit/detail/expr/syntax/walk.hpp"

namespace lakekit::detail {
namespace expr {

/// A bit for each container. Bits past the last are unspecified.
class Flags {
 public:
  Flags(size_t count, bool value) : words_((count + 63) / 64, value ? ~uint64_t{0} : 0) {}

  /// Where a boolean column is surely `value`.
  static Flags where(const Column& test, bool value) {
    Flags flags(test.length, false);
    for (size_t word = 0; word < flags.words_.size(); ++word) {
      flags.words_[word] = value ? truth_word(test, word).yes : truth_word(test, word).no;
    }
    return flags;
  }

  static Flags where_valid(const Column& column) {
    Flags flags(column.length, false);
    for (size_t word = 0; word < flags.words_.size(); ++word) flags.words_[word] = valid_word(column, word);
    return flags;
  }

  Flags operator~() const {
    Flags result = *this;
    for (uint64_t& word : result.words_) word = ~word;
    return result;
  }

  Flags& operator&=(const Flags& other) {
    for (size_t word = 0; word < words_.size(); ++word) words_[word] &= other.words_[word];
    return *this;
  }
  Flags operator&(const Flags& other) const {
    Flags result = *this;
    result &= other;
    return result;
  }

  Flags& operator|=(const Flags& other) {
    for (size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
    return *this;
  }
  Flags operator|(const Flags& other) const {
    Flags result = *this;
    result |= other;
    return result;
  }

  uint8_t* bits() { return reinterpret_cast<uint8_t*>(words_.data()); }

  Result<Buffer> to_bitmap(size_t count) const {
    LAKEKIT_TRY(Buffer bitmap, make_bitmap(count, true));
    for (size_t word = 0; word < words_.size(); ++word) bitmap.as<uint64_t>()[word] &= words_[word];
    return bitmap;
  }

 private:
  std::vector<uint64_t> words_;
};

/// The answers that a test might give for some row of each container.
struct Outcomes {
  Flags yes;
  Flags no;
  Flags null;
};

/// What an expression might be in each container. A null bound is unknown; NaN lies outside the bounds.
struct Range {
  Column min;
  Column max;
  Flags value;
  Flags null;
  Flags nan;
  bool constant = false;
};

class Pruner {
 public:
  Pruner(StatisticsSource& source, Column row_counts)
      : source_(source), count_(source.size()), row_counts_(std::move(row_counts)) {}

  Result<Verdicts> decide(const Node& filter) {
    LAKEKIT_TRY(const Outcomes outcomes, outcomes_of(filter));
    LAKEKIT_TRY(const Flags has_rows, may_be_positive(row_counts_));
    const Flags may_match = outcomes.yes & has_rows;
    Verdicts verdicts;
    LAKEKIT_TRY(verdicts.may_match, may_match.to_bitmap(count_));
    LAKEKIT_TRY(verdicts.all_match, (may_match & ~(outcomes.no | outcomes.null)).to_bitmap(count_));
    return verdicts;
  }

 private:
  /// Below this many levels anything is taken to be possible, which bounds the stack and costs only pruning.
  static constexpr int deepest = 32;

  /// Counts a level of recursion while it lives.
  struct Descent {
    explicit Descent(int& levels) : depth(++levels) {}
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --depth; }
    int& depth;
  };

  Flags all(bool value) const { return {count_, value}; }
  Outcomes anything() const { return {all(true), all(true), all(true)}; }

  Result<Flags> may_be_positive(const Column& counts) const {
    if (counts.length != count_ || counts.type.id() != TypeId::int64) return all(true);
    LAKEKIT_TRY(const Column zero, compare_with(counts, Op::equal, 0));
    return ~Flags::where(zero, true);
  }

  static Result<Flags> may_hold(const Column& left, Op op, const Column& right) {
    LAKEKIT_TRY(const Column answers, compare_columns(left, op, right));
    return ~Flags::where(answers, false);
  }

  Result<Range> unknown_range(const Type& type) const {
    LAKEKIT_TRY(const Column nulls, repeat(Value::null(type), count_));
    return Range{nulls, nulls, all(true), all(true), all(type.is_float())};
  }

  Range exact_range(const Column& values) const {
    const Flags valid = Flags::where_valid(values);
    return {values, values, valid, ~valid, all(false), true};
  }

  Result<Column> trusted_bound(const Column& bound, const Type& type) const {
    if (bound.length != count_ || !check_cast(bound.type, type)) return repeat(Value::null(type), count_);
    LAKEKIT_TRY(Column typed, cast(bound, type, CastMode::or_null));
    if (!type.is_float()) return typed;
    const Value nan = Value::from_real(type, std::numeric_limits<double>::quiet_NaN());
    LAKEKIT_TRY(const Column numbers, compare_with(typed, Op::not_equal, nan));
    return null_unless(std::move(typed), numbers.values.data());
  }

  Result<Range> range_from(const ColumnStatistics& known, const Type& type) const {
    if (known.constant && known.min.length == count_) {
      LAKEKIT_TRY(const Column values, cast(known.min, type));
      return exact_range(values);
    }
    Range range{{}, {}, all(true), all(true), all(false)};
    LAKEKIT_TRY(range.min, trusted_bound(known.min, type));
    LAKEKIT_TRY(range.max, trusted_bound(known.max, type));
    LAKEKIT_TRY(Flags ordered, may_hold(range.min, Op::less_equal, range.max));
    LAKEKIT_TRY(range.min, null_unless(std::move(range.min), ordered.bits()));
    LAKEKIT_TRY(range.max, null_unless(std::move(range.max), ordered.bits()));
    LAKEKIT_TRY(range.null, may_be_positive(known.null_count));
    if (known.null_count.length == count_ && row_counts_.length == count_) {
      LAKEKIT_TRY(range.value, may_hold(known.null_count, Op::not_equal, row_counts_));
    }
    if (type.is_float()) {
      LAKEKIT_TRY(range.nan, may_be_positive(known.nan_count));
    }
    return range;
  }

  Result<const Range*> column_range(const FieldPath& path, const Type& type) {
    if (const auto fetched = fetched_.find(path); fetched != fetched_.end()) return &fetched->second;
    LAKEKIT_TRY(const ColumnStatistics known, source_.statistics(path, type));
    LAKEKIT_TRY(Range range, range_from(known, type));
    return &fetched_.emplace(path, std::move(range)).first->second;
  }

  /// True if every column under `node` has one value in each container. Those values go to `constants_`.
  Result<bool> is_constant(const Node& node) {
    const auto is_stored = [](const Node& part) { return !path_of(part).empty(); };
    std::vector<const Node*> parts = {&node};
    for (const NodePtr* part : descendants(node, is_stored)) parts.push_back(part->get());
    for (const Node* part : parts) {
      const FieldPath path = path_of(*part);
      if (path.empty()) continue;
      LAKEKIT_TRY(const Range* range, column_range(path, part->type));
      if (!range->constant || path.size() > 1) return false;
      constants_.columns.resize(std::max(constants_.columns.size(), part->index + 1));
      constants_.columns[part->index] = range->min;
    }
    return true;
  }

  /// Its value in each container. None also if that fails somewhere: a guard may keep those rows from reaching it.
  Result<std::optional<Column>> exact_values(const Node& node) {
    LAKEKIT_TRY(const bool constant, is_constant(node));
    if (!constant) return std::nullopt;
    constants_.rows = count_;
    Result<Column> values = evaluate(node, constants_);
    return values ? std::optional(*std::move(values)) : std::nullopt;
  }

  /// The one operand that is not a literal, if `node` never falls as it rises, and is null only where it is.
  static std::optional<size_t> rising_operand(const Node& node) {
    std::optional<size_t> varying;
    for (size_t index = 0; index < node.operands.size(); ++index) {
      if (node[index].is_literal() ? node[index].value.is_null() : varying.has_value()) return std::nullopt;
      if (!node[index].is_literal()) varying = index;
    }
    if (!varying || node[*varying].type.is_float()) return std::nullopt;
    const Type& from = node[*varying].type;
    const bool instant = from.id() == TypeId::date || from.is_timestamp();
    const bool keeps_order = instant ? node.type.id() == TypeId::date || node.type.is_timestamp()
                                     : from.is_numeric() && node.type.is_numeric();
    const bool rises = node.op == Op::add || (node.op == Op::subtract && *varying == 0) ||
                       (node.op == Op::cast && keeps_order) ||
                       (node.op == Op::call && node.function->has(Function::ascending) && instant);
    return rises ? varying : std::nullopt;
  }

  Result<Range> range_of(const Node& node) {
    if (const FieldPath path = path_of(node); !path.empty()) {
      LAKEKIT_TRY(const Range* range, column_range(path, node.type));
      return *range;
    }
    LAKEKIT_TRY(const auto values, exact_values(node));
    if (values) return exact_range(*values);
    const auto varying = rising_operand(node);
    const Descent descent(depth_);
    if (!varying || depth_ > deepest) return unknown_range(node.type);
    LAKEKIT_TRY(Range range, range_of(node[*varying]));
    std::vector<Column> operands;
    for (const NodePtr& operand : node.operands) {
      LAKEKIT_TRY(operands.emplace_back(), repeat(operand->value, count_));
    }
    for (Column* bound : {&range.min, &range.max}) {
      operands[*varying] = *bound;
      Result<Column> moved = expr::apply(node, operands);
      if (!moved) return unknown_range(node.type);
      *bound = *std::move(moved);
    }
    return range;
  }

  /// Where `left op right` might hold for values within the bounds.
  static Result<Flags> may_compare(const Range& left, Op op, const Range& right) {
    if (op == Op::less || op == Op::less_equal) return may_hold(left.min, op, right.max);
    if (op == Op::greater || op == Op::greater_equal) return may_hold(left.max, op, right.min);
    const bool equal = op == Op::equal;
    LAKEKIT_TRY(const Flags below, may_compare(left, equal ? Op::less_equal : Op::less, right));
    LAKEKIT_TRY(const Flags above, may_compare(left, equal ? Op::greater_equal : Op::greater, right));
    return equal ? below & above : below | above;
  }

  /// As `may_compare`, with NaN and null taken into account.
  Result<Flags> may_be_true(const Range& left, Op op, const Range& right) const {
    LAKEKIT_TRY(Flags possible, may_compare(left, op, right));
    // A constant may be NaN itself, and then it is its own bound.
    const bool maybe_equal = left.min.type.is_float() && holds(op, 0);
    if (holds(op, 1)) possible |= left.nan;
    if (holds(op, -1)) possible |= right.nan;
    if (maybe_equal) {
      LAKEKIT_TRY(const Flags left_nan, may_be_nan(left));
      LAKEKIT_TRY(const Flags right_nan, may_be_nan(right));
      possible |= left_nan & right_nan;
    }
    return possible & left.value & right.value;
  }

  static Result<Flags> may_be_nan(const Range& range) {
    const Value nan = Value::from_real(range.min.type, std::numeric_limits<double>::quiet_NaN());
    LAKEKIT_TRY(const Column is_nan, compare_with(range.min, Op::equal, nan));
    return range.nan | Flags::where(is_nan, true);
  }

  Result<Outcomes> comparison_outcomes(const Node& left_node, Op op, const Node& right_node) {
    LAKEKIT_TRY(const Range left, range_of(left_node));
    LAKEKIT_TRY(const Range right, range_of(right_node));
    const Op strict = op == Op::null_safe_equal ? Op::equal : op;
    LAKEKIT_TRY(const Flags yes, may_be_true(left, strict, right));
    LAKEKIT_TRY(const Flags no, may_be_true(left, opposite(strict), right));
    const Flags null = left.null | right.null;
    if (op == strict) return Outcomes{yes, no, null};
    return Outcomes{yes | (left.null & right.null), no | null, all(false)};
  }

  Result<Outcomes> membership_outcomes(const Node& test) {
    LAKEKIT_TRY(const Range range, range_of(test[0]));
    const Column& set = test.set;
    Flags yes = all(false);
    Flags no = all(true);
    for (size_t row = 0; row < count_; ++row) {
      const bool has_min = !range.min.is_null(row);
      const bool has_max = !range.max.is_null(row);
      const size_t member = has_min ? lower_bound_in(set, range.min, row) : 0;
      if (member == set.length || (has_max && compare_rows(set, member, range.max, row) > 0)) continue;
      set_bit(yes.bits(), row);
      set_bit(no.bits(), row, !has_min || !has_max || compare_rows(range.min, row, range.max, row) != 0);
    }
    if (set.length != 0 && set.type.is_float() && std::isnan(real_at(set, set.length - 1))) yes |= range.nan;
    return Outcomes{yes & range.value, (no | range.nan) & range.value, range.null};
  }

  Result<Outcomes> chain_outcomes(const Node& chain) {
    const bool any = chain.op == Op::disjunction;
    Flags neutral = all(true);    // every operand might be true for AND, or false for OR
    Flags undecided = all(true);  // every operand might be that, or null
    Flags decisive = all(false);
    Flags null = all(false);
    for (const NodePtr& operand : chain.operands) {
      LAKEKIT_TRY(Outcomes link, outcomes_of(*operand));
      if (any) std::swap(link.yes, link.no);
      neutral &= link.yes;
      undecided &= link.yes | link.null;
      decisive |= link.no;
      null |= link.null;
    }
    return Outcomes{any ? decisive : neutral, any ? neutral : decisive, null & undecided};
  }

  Result<Outcomes> outcomes_of(const Node& test) {
    LAKEKIT_TRY(const auto answers, exact_values(test));
    if (answers) {
      return Outcomes{Flags::where(*answers, true), Flags::where(*answers, false), ~Flags::where_valid(*answers)};
    }
    const Descent descent(depth_);
    if (depth_ > deepest) return anything();
    if (test.op <= Op::null_safe_equal) return comparison_outcomes(test[0], test.op, test[1]);
    switch (test.op) {
      case Op::conjunction:
      case Op::disjunction:
        return chain_outcomes(test);
      case Op::negation: {
        LAKEKIT_TRY(const Outcomes inner, outcomes_of(test[0]));
        return Outcomes{inner.no, inner.yes, inner.null};
      }
      case Op::is_null: {
        if (test[0].type.id() == TypeId::boolean) {
          LAKEKIT_TRY(const Outcomes inner, outcomes_of(test[0]));
          return Outcomes{inner.null, inner.yes | inner.no, all(false)};
        }
        LAKEKIT_TRY(const Range range, range_of(test[0]));
        return Outcomes{range.null, range.value, all(false)};
      }
      case Op::in:
        return membership_outcomes(test);
      case Op::column:
      case Op::field:
        return comparison_outcomes(test, Op::equal, *make_truth(true));
      default:
        return anything();
    }
  }

  StatisticsSource& source_;
  size_t count_;
  Column row_counts_;
  std::map<FieldPath, Range> fetched_;
  int depth_ = 0;
  Batch constants_;
};

}  // namespace expr

LAKEKIT_INLINE Result<Verdicts> prune(const BoundExpr& filter, StatisticsSource& source) {
  LAKEKIT_TRY(Column row_counts, source.row_counts());
  return expr::Pruner(source, std::move(row_counts)).decide(filter.root());
}

}  // namespace lakekit::detail
