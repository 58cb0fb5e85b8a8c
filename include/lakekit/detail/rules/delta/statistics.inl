// The rules for `add.stats`.
#pragma once

#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/rules/delta/data_file.hpp"

namespace lakekit::detail::rules {

inline void add_blank_statistics(const Type& type, FieldPath& path, std::vector<FooterStatistics>& out) {
  if (type.id() != TypeId::structure) return out.push_back({.path = path, .null_count = 0});
  for (size_t index = 0; index < type.fields().size(); ++index) {
    path.push_back(index);
    add_blank_statistics(type.fields()[index].type, path, out);
    path.pop_back();
  }
}

LAKEKIT_INLINE std::vector<FooterStatistics> blank_statistics(const delta::Definition& table) {
  std::vector<FooterStatistics> columns;
  FieldPath path;
  add_blank_statistics(table.schema.as_type(), path, columns);
  return columns;
}

class StatisticsCheck {
 public:
  StatisticsCheck(const delta::Definition& table, const Json& stats, const FileTruth& truth, const Site& site)
      : table_(table), stats_(stats), truth_(truth), site_(site), tight_(stats["tightBounds"].text != "false") {}

  void run() {
    if (truth_.stored_rows >= 0) expect(site_, "delta.stats.records", stats_, "numRecords", truth_.stored_rows);
    for (const FooterStatistics& column : truth_.columns) {
      seen_ = &column;
      leaf_ = delta::leaf_at(table_, column.path);
      if (leaf_.type.id() == TypeId::null) continue;
      check_null_count();
      if (leaf_.type.is_nested() || leaf_.type.id() == TypeId::binary) continue;
      check_bound("minValues", column.min, -1);
      check_bound("maxValues", column.max, 1);
    }
  }

 private:
  const Json& find(std::string_view section) const {
    const Json* node = &stats_[section];
    for (const std::string& name : leaf_.names) {
      if (node->has_value() && node->kind != json::Kind::object) {
        site_.report("delta.stats.form", concat(section, " must mirror the schema"),
                     concat("it has ", brief(*node), " for a struct"));
      }
      node = &(*node)[name];
    }
    return *node;
  }

  std::string claim_of(std::string_view section, const Json& value) const {
    return concat(section, '.', join(leaf_.names, "."), " is ", brief(value));
  }

  void check_null_count() const {
    const Json& stated = find("nullCount");
    if (!stated.has_value()) return;
    const std::string claim = claim_of("nullCount", stated);
    const std::optional<int64_t> count = stated.integer();
    if (!count) return static_cast<void>(site_.report("delta.stats.form", claim, "that is no count"));
    const int64_t nulls = *seen_->null_count;
    const int64_t rows = truth_.stored_rows - truth_.deleted_rows;
    if (*count == nulls) return;
    const bool misleads = (*count == 0 && nulls > 0) || (*count == truth_.stored_rows && nulls < rows);
    const bool counts_deleted_rows = *count > nulls && *count <= nulls + truth_.deleted_rows;
    const std::string truth = concat("the file has ", nulls, " nulls in ", rows, " rows");
    if (misleads || (tight_ && !counts_deleted_rows)) {
      site_.report("delta.stats.null-count", claim, truth);
    } else if (tight_) {
      site_.report("delta.stats.tight", claim, truth);
    }
  }

  std::optional<Value> parse_bound(const Json& stated, int side) const {
    const Type& type = leaf_.type;
    const bool is_finite = !stated.text.ends_with("Infinity") && stated.text != "NaN";
    const json::Kind kind = type.id() == TypeId::boolean     ? json::Kind::boolean
                            : type.is_numeric() && is_finite ? json::Kind::number
                                                             : json::Kind::string;
    if (stated.kind != kind && (type.id() != TypeId::decimal || stated.kind != json::Kind::string)) return std::nullopt;
    if (type.id() == TypeId::decimal) {
      Int128 number;
      const Rounding inwards = side < 0 ? Rounding::ceiling : Rounding::floor;
      if (!parse_decimal(stated.text, 38, type.scale(), number, inwards)) return std::nullopt;
      return Value::from_integer(type, number);
    }
    Result<Value> value = parse_value(stated.text, type);
    return value ? std::optional(*std::move(value)) : std::nullopt;
  }

  /// The protocol lets a writer cut strings and timestamps. A float that has become a double was written as a float.
  bool is_cut_from(const Value& bound, const Value& value, int side) const {
    if (leaf_.type.id() == TypeId::float64) {
      return leaf_.widened && static_cast<double>(static_cast<float>(bound.real())) == value.real();
    }
    if (side < 0) return false;
    if (leaf_.type.is_timestamp()) return divide_down(value.integer(), 1000) == divide_down(bound.integer(), 1000);
    const int64_t length = parse_int(property_of(table_, "delta.dataSkippingStringPrefixLength")).value_or(32);
    return leaf_.type.id() == TypeId::string && static_cast<int64_t>(bound.bytes().size()) >= length &&
           value.bytes().starts_with(bound.bytes());
  }

  void check_bound(std::string_view section, const Value& extreme, int side) const {
    const Json& stated = find(section);
    if (!stated.has_value()) return;
    const std::string claim = claim_of(section, stated);
    const std::optional<Value> bound = parse_bound(stated, side);
    if (!bound)
      return static_cast<void>(site_.report("delta.stats.form", claim, concat("that is no ", leaf_.type.to_string())));
    const bool is_nan = std::isnan(bound->real());
    if (side > 0 && seen_->may_hold_nan) {
      if (is_nan) return;
      site_.report("delta.stats.nan", claim, "the file holds NaN");
    }
    if (extreme.is_null()) return;
    const int slack = compare(*bound, extreme) * side;
    if (slack == 0 || is_cut_from(*bound, extreme, side)) return;
    const std::string truth = concat("the ", side < 0 ? "least" : "greatest", " value is ", quote(to_text(extreme)));
    if (slack < 0) {
      site_.report("delta.stats.bounds", claim, truth);
    } else if (tight_ && leaf_.type.id() != TypeId::string && !leaf_.type.is_timestamp()) {
      site_.report("delta.stats.tight", claim, truth);
    }
  }

  const delta::Definition& table_;
  const Json& stats_;
  const FileTruth& truth_;
  const Site& site_;
  bool tight_;
  delta::StatisticsLeaf leaf_;
  const FooterStatistics* seen_ = nullptr;
};

LAKEKIT_INLINE void check_file_statistics(const delta::Definition& table, const StatisticsClaim& claim,
                                          const FileTruth& truth) {
  const Result<Json> stats = json::parse(claim.text);
  const std::string wrong = json_fault(claim.text);
  if (!stats || stats->kind != json::Kind::object) {
    if (claim.text.empty())
      return static_cast<void>(claim.site.report("delta.stats.form", "stats is set", "it is empty"));
    claim.site.report("delta.stats.json", "stats must be a JSON object",
                      stats ? concat("it is ", brief(*stats)) : wrong);
    return;
  }
  if (!wrong.empty()) claim.site.report("delta.stats.form", "stats must be JSON", wrong);
  StatisticsCheck(table, *stats, truth, claim.site).run();
}

}  // namespace lakekit::detail::rules
