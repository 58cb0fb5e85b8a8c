// Statistics from JSON, one column at a time.
#pragma once

#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/snapshot/files/statistics_reader.hpp"

namespace lakekit::detail::snapshot {

LAKEKIT_INLINE Result<Column> parse_record_counts(const Column& stats) {
  ColumnBuilder counts(TypeId::int64);
  for (size_t row = 0; row < stats.length; ++row) {
    const std::optional<int64_t> rows = stats.is_null(row) ? std::nullopt : delta::record_count(stats.bytes_at(row));
    rows ? counts.append_number(*rows) : counts.append_nulls();
  }
  return counts.finish();
}

/// Gathers one leaf's statistics, a file at a time.
class LeafParser {
 public:
  explicit LeafParser(const delta::StatisticsLeaf& leaf)
      : leaf_(leaf), min_(leaf.type), max_(leaf.type), null_count_(TypeId::int64), nan_count_(TypeId::int64) {}

  void add(std::string_view stats) {
    std::string_view min, max, nulls;
    bool nan_above_max = true;
    reader_.reset(stats);
    reader_.enter_object();
    for (std::string_view key; reader_.next_key(key);) {
      if (key == "minValues") {
        min = find_leaf(0);
      } else if (key == "maxValues") {
        max = find_leaf(0);
      } else if (key == "nullCount") {
        nulls = find_leaf(0);
      } else if (key == delta::nan_above_max_key) {
        nan_above_max = reader_.skip() != "false";
      } else {
        reader_.skip();
      }
    }
    if (reader_.failed()) min = max = nulls = {};
    if (!append_bound(min_, min, false)) min_.append_nulls();
    if (!append_bound(max_, max, true)) max_.append_nulls();
    int64_t count = 0;
    parse_integer(nulls, count) && count >= 0 ? null_count_.append_number(count) : null_count_.append_nulls();
    nan_above_max || max.empty() ? nan_count_.append_nulls() : nan_count_.append_number(int64_t{0});
  }

  Result<ColumnStatistics> finish() {
    ColumnStatistics statistics;
    LAKEKIT_TRY(statistics.min, min_.finish());
    LAKEKIT_TRY(statistics.max, max_.finish());
    LAKEKIT_TRY(statistics.null_count, null_count_.finish());
    if (leaf_.type.is_float()) {
      LAKEKIT_TRY(statistics.nan_count, nan_count_.finish());
    }
    return statistics;
  }

 private:
  /// Reads the next value, and returns the JSON of the leaf in it, if any.
  std::string_view find_leaf(size_t depth) {
    if (depth == leaf_.names.size()) return reader_.take_null() ? std::string_view() : reader_.skip();
    std::string_view found;
    if (reader_.peek() != json::Kind::object) {
      reader_.skip();
      return found;
    }
    reader_.enter_object();
    for (std::string_view key; reader_.next_key(key);) {
      if (key == leaf_.names[depth]) {
        found = find_leaf(depth + 1);
      } else {
        reader_.skip();
      }
    }
    return found;
  }

  bool append_bound(ColumnBuilder& out, std::string_view text, bool is_max) {
    if (text.empty()) return false;
    const bool quoted = text[0] == '"';
    if (quoted) {
      reader_.reset(text);
      text = reader_.string();
    }
    const Type& type = leaf_.type;
    if (type.id() == TypeId::string) {
      if (!quoted) return false;
      // A maximum may have been cut short, and no text that starts with it reaches this.
      out.append_bytes(is_max ? scratch_.assign(text).append(1, '\xff') : text);
      return true;
    }
    if (type.is_float()) return append_real(out, text, is_max);
    Int128 number;
    if (!(type.id() == TypeId::decimal ? parse_decimal_bound(text, is_max, number)
                                       : parse_whole(text, is_max, number))) {
      return false;
    }
    if (type.layout() == Layout::int64) {
      out.append_number(static_cast<int64_t>(number.low));
    } else {
      out.append_value(Value::from_integer(type, number));
    }
    return true;
  }

  bool append_real(ColumnBuilder& out, std::string_view text, bool is_max) const {
    if (leaf_.type.id() == TypeId::float32) {
      float number = 0;
      if (!parse_real(text, number)) return false;
      out.append_number(number);
      return true;
    }
    double number = 0;
    if (!parse_real(text, number)) return false;
    // The shortest text of a float is not the double that the float widens to.
    if (leaf_.widened) number += (is_max ? 1 : -1) * (std::fabs(number) * 0x1p-23 + 0x1p-149);
    out.append_number(number);
    return true;
  }

  /// Some writers pass decimals through a double, which keeps fifteen digits.
  bool parse_decimal_bound(std::string_view text, bool is_max, Int128& number) const {
    const Type& type = leaf_.type;
    if (!parse_decimal(text, 38, type.scale(), number, is_max ? Rounding::ceiling : Rounding::floor)) return false;
    const Int128 margin = divide(number < Int128(0) ? -number : number, power_of_ten(14)).quotient;
    number = is_max ? number + margin : number - margin;
    return fits_precision(number, type.precision());
  }

  bool parse_whole(std::string_view text, bool is_max, Int128& number) const {
    const Type& type = leaf_.type;
    if (type.id() == TypeId::int64) {  // `1e18` went through a double
      int64_t exact = 0;
      if (!parse_integer(text, exact)) return false;
      number = exact;
      return true;
    }
    if (type.layout() == Layout::bytes || !parse_integral(text, type, number)) return false;
    if (is_max && type.is_timestamp()) number = number + Int128(1000);  // it was cut to milliseconds
    return number.fits_int64();
  }

  const delta::StatisticsLeaf& leaf_;
  json::Reader reader_;
  std::string scratch_;
  ColumnBuilder min_;
  ColumnBuilder max_;
  ColumnBuilder null_count_;
  ColumnBuilder nan_count_;
};

LAKEKIT_INLINE Result<ColumnStatistics> parse_statistics(const Column& stats, const delta::StatisticsLeaf& leaf) {
  // Writers disagree on what the null count of a nested column counts.
  if (leaf.type.is_nested() || leaf.type.id() == TypeId::null) return ColumnStatistics{};
  LeafParser parser(leaf);
  for (size_t row = 0; row < stats.length; ++row) parser.add(stats.is_null(row) ? "" : stats.bytes_at(row));
  return parser.finish();
}

}  // namespace lakekit::detail::snapshot
