// Choosing the columns that get statistics, and writing those as JSON.
#pragma once

#include <algorithm>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE StatisticsLeaf leaf_at(const Definition& table, std::span<const size_t> path) {
  StatisticsLeaf leaf{{path.begin(), path.end()}, {}, table.physical.as_type()};
  for (const size_t index : path) {
    const Field field = leaf.type.fields()[index];
    leaf.names.push_back(field.name);
    leaf.widened = field.metadata.contains(type_changes_key);
    leaf.type = field.type;
  }
  return leaf;
}

class LeafChooser {
 public:
  LeafChooser(const Definition& table, std::span<const std::vector<std::string>> required)
      : table_(table), required_(required), named_(table.settings.key) {
    const TableSettings& settings = table.settings;
    named_.push_back(settings.ordering);
    named_.push_back(settings.upkeep.age_column);
    if (settings.stats_columns) {
      for (const std::string& name : *settings.stats_columns) named_.push_back(name);
    }
    for (std::string& name : named_) std::erase(name, '`');
    left_ = settings.stats_columns ? 0 : settings.indexed_columns < 0 ? INT64_MAX : settings.indexed_columns;
  }

  void visit(std::span<const Field> fields, const std::string& prefix, bool parent_named) {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (path_.empty() && table_.is_partition_field(i)) continue;
      const std::string name = prefix + fields[i].name;
      bool named = parent_named;
      for (const std::string& wanted : named_) named = named || equals_ignoring_case(wanted, name);
      path_.push_back(i);
      if (fields[i].type.id() == TypeId::structure) {
        visit(fields[i].type.fields(), name + '.', named);
      } else if (left_-- > 0 || named || is_required()) {
        leaves.push_back(leaf_at(table_, path_));
      }
      path_.pop_back();
    }
  }

  std::vector<StatisticsLeaf> leaves;

 private:
  bool is_required() const {
    return !required_.empty() && std::count(required_.begin(), required_.end(), leaf_at(table_, path_).names) != 0;
  }

  const Definition& table_;
  std::span<const std::vector<std::string>> required_;
  std::vector<std::string> named_;
  std::vector<size_t> path_;
  int64_t left_ = 0;
};

LAKEKIT_INLINE std::vector<StatisticsLeaf> statistics_leaves(const Definition& table,
                                                             std::span<const std::vector<std::string>> required) {
  LeafChooser chooser(table, required);
  chooser.visit(table.schema.fields(), "", false);
  return std::move(chooser.leaves);
}

/// Long enough to keep a UUID whole.
inline constexpr size_t bound_characters = 40;

/// Cut between characters; a cut maximum has its last character raised.
inline std::string string_bound(std::string_view text, bool is_max) {
  size_t size = 0;
  char32_t last = 0;
  for (size_t letters = 0; size < text.size() && letters < bound_characters; ++letters) {
    const size_t length = decode_utf8(text.substr(size), last);
    if (length == 0) return {};
    size += length;
  }
  if (!is_max || size == text.size()) return json::quoted(text.substr(0, size));
  do {
    if (size == 0) return {};
    while ((text[--size] & 0xc0) == 0x80) continue;
    decode_utf8(text.substr(size), last);
  } while (last == 0x10ffff);
  std::string bound(text.substr(0, size));
  append_utf8(bound, last == 0xd7ff ? 0xe000 : last + 1);
  return json::quoted(bound);
}

inline bool has_four_digit_year(int64_t days) {
  return days >= -719'162 && days <= 2'932'896;
}

inline std::string timestamp_bound(const Value& value, bool is_max) {
  int64_t millis = divide_down(value.integer(), 1000);
  if (is_max && value.integer() % 1000 != 0) ++millis;
  if (!has_four_digit_year(divide_down(millis, seconds_per_day * 1000))) return {};
  return json::quoted(to_text(Value::from_integer(Type::temporal(value.type().id(), TimeUnit::millis), millis)));
}

/// Empty if there is to be no bound.
inline std::string bound_to_json(const Value& value, bool is_max) {
  const Type& type = value.type();
  if (value.is_null()) return {};
  if (type.id() == TypeId::string) return string_bound(value.bytes(), is_max);
  if (type.is_timestamp()) return timestamp_bound(value, is_max);
  if (type.id() == TypeId::date) return has_four_digit_year(value.integer()) ? json::quoted(to_text(value)) : "";
  // A float is written as the double that it equals, which is right however a reader parses it.
  if (type.is_float()) return std::isfinite(value.real()) ? to_text(Value(value.real())) : "";
  return type.is_numeric() || type.id() == TypeId::boolean ? to_text(value) : "";
}

/// Writes the `texts` that are not empty as one object, nested as the leaves are.
inline void write_leaf_tree(json::Writer& writer, std::span<const StatisticsLeaf> leaves,
                            const std::vector<std::string>& texts) {
  std::vector<std::string_view> open;
  writer.begin_object();
  for (size_t i = 0; i < leaves.size(); ++i) {
    if (texts[i].empty()) continue;
    const std::vector<std::string>& names = leaves[i].names;
    while (open.size() >= names.size() || !std::equal(open.begin(), open.end(), names.begin())) {
      writer.end_object();
      open.pop_back();
    }
    while (open.size() + 1 < names.size()) {
      open.push_back(names[open.size()]);
      writer.key(open.back()).begin_object();
    }
    writer.key(names.back()).raw(texts[i]);
  }
  for (size_t i = 0; i <= open.size(); ++i) writer.end_object();
}

inline constexpr std::string_view origin_key = "lakekit";

LAKEKIT_INLINE StatisticsOrigin statistics_origin(std::string_view stats) {
  json::Reader reader(stats);
  reader.enter_object();
  std::string_view key;
  if (reader.next_key(key)) reader.skip();
  if (!reader.next_key(key) || key != origin_key) return StatisticsOrigin::unknown;
  const std::string_view origin = reader.string();
  if (origin == "rows") return StatisticsOrigin::rows;
  return origin == "footer" ? StatisticsOrigin::footer : StatisticsOrigin::unknown;
}

LAKEKIT_INLINE std::string statistics_to_json(int64_t rows, std::span<const StatisticsLeaf> leaves,
                                              std::span<const LeafSummary> summaries, StatisticsOrigin origin) {
  std::vector<std::string> mins, maxes, null_counts;
  bool has_float_max = false;
  for (size_t i = 0; i < leaves.size(); ++i) {
    const LeafSummary& summary = summaries[i];
    mins.push_back(bound_to_json(summary.min, false));
    maxes.push_back(summary.has_nan ? "" : bound_to_json(summary.max, true));
    null_counts.push_back(summary.null_count ? concat(*summary.null_count) : "");
    has_float_max = has_float_max || (leaves[i].type.is_float() && !maxes.back().empty());
  }
  std::string text;
  json::Writer writer(text);
  writer.begin_object().key("numRecords").integer(rows);
  if (origin != StatisticsOrigin::unknown) {
    writer.key(origin_key).string(origin == StatisticsOrigin::rows ? "rows" : "footer");
  }
  if (has_float_max) writer.key(nan_above_max_key).boolean(false);
  write_leaf_tree(writer.key("minValues"), leaves, mins);
  write_leaf_tree(writer.key("maxValues"), leaves, maxes);
  write_leaf_tree(writer.key("nullCount"), leaves, null_counts);
  writer.end_object();
  return text;
}

LAKEKIT_INLINE std::string with_loose_bounds(std::string_view stats, int64_t rows) {
  std::string text;
  json::Writer writer(text);
  writer.begin_object().key("numRecords").integer(rows);
  if (const Result<json::Node> old = json::parse(stats); old && old->kind == json::Kind::object) {
    // A tight null count leaves out deleted rows; 0 and "all" are the only loose counts that mean anything, and hold.
    for (const json::Node& member : old->children) {
      if (member.key != "numRecords" && member.key != "tightBounds") writer.key(member.key).raw(member.to_json());
    }
  }
  writer.key("tightBounds").boolean(false).end_object();
  return text;
}

LAKEKIT_INLINE std::optional<int64_t> record_count(std::string_view stats) {
  json::Reader reader(stats);
  reader.enter_object();
  for (std::string_view key; reader.next_key(key); reader.skip()) {
    if (key != "numRecords") continue;
    const int64_t rows = reader.integer();
    if (!reader.failed() && rows >= 0) return rows;
  }
  return std::nullopt;
}

LAKEKIT_INLINE std::optional<uint64_t> live_record_count(const FileAction& file) {
  const std::optional<int64_t> rows = record_count(file.stats);
  const int64_t deleted = file.deletion_vector ? file.deletion_vector->cardinality : 0;
  if (!rows || deleted < 0 || deleted > *rows) return std::nullopt;
  return *rows - deleted;
}

}  // namespace lakekit::detail::delta
