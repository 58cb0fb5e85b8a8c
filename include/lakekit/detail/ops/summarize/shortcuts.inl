// Answering for whole files from their statistics.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/ops/summarize/shortcuts.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::summary {

inline Value statistic_at(const Column& column, size_t row) {
  return column.length == 0 ? Value() : column.value_at(row);
}

/// What one aggregate can tell from the statistics of its argument.
struct Shortcut {
  Function function = Function::count;
  FieldPath path = {};  ///< Empty for `count(*)`.
  bool widened = false;
  /// Of a minimum or maximum of all rows: a value that it is known to reach, or null.
  Value reached = {};

  bool beyond(const Value& a, const Value& b) const {
    return function == Function::max ? compare(a, b) > 0 : compare(a, b) < 0;
  }

  /// A file's maximum is at least its lower bound, however loose that is.
  void note(const ColumnStatistics& known, size_t file) {
    if (function == Function::count) return;
    Value bound = statistic_at(function == Function::max || known.constant ? known.min : known.max, file);
    if (!bound.is_null() && (reached.is_null() || beyond(bound, reached))) reached = std::move(bound);
  }

  /// The log cuts strings, rounds times, and lets other writers round decimals; and a zero loses its sign.
  bool is_exact(const Value& bound) const {
    if (bound.type().is_float()) return !widened && bound.real() != 0;
    return bound.type().is_integer() || bound.type().id() == TypeId::date;
  }

  /// None if the file must be read. Null if it has no value that matters.
  std::optional<Value> answer(const ColumnStatistics& known, size_t file, int64_t rows) const {
    if (path.empty()) return rows;
    if (known.constant) {
      const Value value = known.min.value_at(file);
      return function != Function::count ? value : value.is_null() ? 0 : rows;
    }
    const Value nulls = statistic_at(known.null_count, file);
    if (nulls.is_null()) return std::nullopt;
    if (function == Function::count) return rows - nulls.integer();
    if (nulls.integer() == rows) return Value();
    const Value bound = statistic_at(function == Function::max ? known.max : known.min, file);
    if (bound.is_null() || (bound.type().is_float() && !(statistic_at(known.nan_count, file) == Value(0)))) {
      return std::nullopt;
    }
    if (is_exact(bound)) return bound;
    return !reached.is_null() && beyond(reached, bound) ? std::optional(Value()) : std::nullopt;
  }
};

class Shortcuts {
 public:
  Shortcuts(const Snapshot& table, Summary& summary)
      : snapshot_(table), table_(*table.state().definition), summary_(summary), question_(summary.question()) {}

  /// False unless the keys come from partition values, and each aggregate has a short cut.
  bool prepare() {
    for (const BoundExpr& key : question_.values.values().first(question_.keys)) {
      for (const size_t column : key.columns()) {
        if (!table_.is_partition_field(column)) return false;
      }
    }
    for (const auto& [call, first] : question_.aggregates) {
      if (call.function == Function::sum || call.function == Function::avg || call.arguments.size() > 1) return false;
      Shortcut& shortcut = shortcuts_.emplace_back(Shortcut{call.function});
      if (call.arguments.empty()) continue;
      const BoundExpr& argument = question_.values.values()[first];
      shortcut.path = expr::path_of(argument.root());
      if (shortcut.path.empty() || argument.type().is_nested()) return false;
      shortcut.widened = delta::leaf_at(table_, shortcut.path).widened;
    }
    return true;
  }

  Result<FileScan> run(const Expr& where) {
    LAKEKIT_TRY(const BoundExpr filter, BoundExpr::bind_filter(where, table_.schema));
    std::vector<Segment> segments;
    for (const snapshot::FileList::Segment& files : snapshot_.state().files.segments()) {
      LAKEKIT_TRY(segments.emplace_back(), survey(files, filter));
    }
    std::vector<std::vector<uint32_t>> to_read;
    for (Segment& segment : segments) {
      if (!segment.trusted.empty()) LAKEKIT_CHECK(answer(segment));
      std::sort(segment.to_read.begin(), segment.to_read.end());
      to_read.push_back(std::move(segment.to_read));
    }
    FileScan scan = snapshot::segment_scan(snapshot_, std::move(to_read));
    scan.metrics.files_total = snapshot_.state().files.totals().files;
    return scan;
  }

 private:
  struct Segment {
    const snapshot::FileChunk* chunk = nullptr;
    std::vector<uint32_t> trusted = {};  ///< Files that match whole, have lost no row, and have statistics of ours.
    std::vector<uint32_t> to_read = {};
    Column rows = {};
    std::vector<ColumnStatistics> known = {};  ///< For each short cut.
  };

  Result<Segment> survey(const snapshot::FileList::Segment& files, const BoundExpr& filter) {
    Segment segment = {files.chunk.get()};
    LAKEKIT_TRY(const snapshot::SegmentMatch match, snapshot::match_segment(table_, files, filter));
    if (match.rows.empty()) return segment;
    LAKEKIT_TRY(segment.rows, files.chunk->record_counts());
    LAKEKIT_TRY(const Column stats, files.chunk->brief_field(snapshot::AddField::stats));
    Column adds;
    if (files.live.deletion_vectors != 0) {
      LAKEKIT_TRY(adds, files.chunk->adds(match.rows));
    }
    for (size_t at = 0; at < match.rows.size(); ++at) {
      const uint32_t file = match.rows[at];
      const bool trusted = match.all_match[at] && !segment.rows.is_null(file) && !stats.is_null(file) &&
                           segment.rows.values.as<int64_t>()[file] > 0 &&
                           delta::statistics_origin(stats.bytes_at(file)) == delta::StatisticsOrigin::rows &&
                           (adds.length == 0 || !snapshot::vector_at(adds, at));
      (trusted ? segment.trusted : segment.to_read).push_back(file);
    }
    if (segment.trusted.empty()) return segment;
    for (Shortcut& shortcut : shortcuts_) {
      ColumnStatistics& known = segment.known.emplace_back();
      if (shortcut.path.empty()) continue;
      LAKEKIT_TRY(known, snapshot::file_statistics(table_, *files.chunk, shortcut.path));
      for (size_t at = 0; question_.keys == 0 && at < segment.trusted.size(); ++at)
        shortcut.note(known, segment.trusted[at]);
    }
    return segment;
  }

  Status answer(Segment& segment) {
    const auto results = question_.answer.fields().subspan(question_.keys);
    BatchBuilder builder(std::vector(results.begin(), results.end()));
    std::vector<uint32_t> answered;
    std::vector<Value> row;
    for (const uint32_t file : segment.trusted) {
      for (row.clear(); row.size() < shortcuts_.size();) {
        auto value =
            shortcuts_[row.size()].answer(segment.known[row.size()], file, segment.rows.values.as<int64_t>()[file]);
        if (!value) break;
        row.push_back(*std::move(value));
      }
      const bool whole = row.size() == shortcuts_.size();
      (whole ? answered : segment.to_read).push_back(file);
      if (whole) builder.append_row(row);
    }
    if (answered.empty()) return {};
    Batch places = {table_.schema, std::vector<Column>(table_.schema.size()), answered.size()};
    for (const size_t column : table_.partition_fields) {
      LAKEKIT_TRY(const Column values, segment.chunk->partition_values(table_.physical[column]));
      LAKEKIT_TRY(places.columns[column], take(values, answered));
    }
    Batch answers = {question_.answer, {}, answered.size()};
    for (BoundExpr& key : question_.values.values().first(question_.keys)) {
      LAKEKIT_TRY(answers.columns.emplace_back(), key.evaluate(places));
    }
    LAKEKIT_TRY(const Batch values, builder.finish());
    answers.columns.insert(answers.columns.end(), values.columns.begin(), values.columns.end());
    return summary_.add_answers(answers);
  }

  const Snapshot& snapshot_;
  const delta::Definition& table_;
  Summary& summary_;
  Question& question_;
  std::vector<Shortcut> shortcuts_;
};

LAKEKIT_INLINE Result<std::optional<FileScan>> answer_from_statistics(const Snapshot& table, const Expr& where,
                                                                      Summary& summary) {
  Shortcuts shortcuts(table, summary);
  if (!shortcuts.prepare()) return std::nullopt;
  LAKEKIT_TRY(FileScan rest, shortcuts.run(where));
  return rest;
}

}  // namespace lakekit::detail::summary
