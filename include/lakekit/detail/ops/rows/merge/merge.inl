// The passes of a merge.
//
// 1. Keep the input. Its keys choose the files.
// 2. Join it with the stored rows, and apply the MATCHED clauses.
// 3. Apply NOT MATCHED BY SOURCE to the stored rows that found no partner.
// 4. Apply NOT MATCHED to the input rows that found none, in the order they came.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/ops/rows/edits.hpp"
#include "lakekit/detail/ops/rows/key_bounds.hpp"
#include "lakekit/detail/ops/rows/merge/join.hpp"
#include "lakekit/detail/ops/rows/spooled.hpp"
#include "lakekit/detail/txn/evolution.hpp"
#include "lakekit/detail/txn/stored_rows.hpp"

namespace lakekit {
namespace detail::merging {

/// Gives each of `rows` that has its bit in `open` to the first step that applies to it.
inline Status dispatch(std::vector<Step>& steps, const Batch& rows, Buffer open,
                       const std::function<Status(Step&, const Batch&)>& act) {
  for (Step& step : steps) {
    if (count_bits(open.data(), rows.rows) == 0) break;
    LAKEKIT_TRY(Buffer chosen, Buffer::copy_of(open.bytes()));
    LAKEKIT_CHECK(step.condition.narrow(rows, chosen.data()));
    if (count_bits(chosen.data(), rows.rows) == 0) continue;
    for (size_t byte = 0; byte < open.size(); ++byte) open.data()[byte] ^= chosen.data()[byte];
    LAKEKIT_TRY(const Batch taken, filter(rows, chosen.data()));
    LAKEKIT_CHECK(act(step, taken));
  }
  return {};
}

/// Applies a plan's clauses to the files of an editor.
class Merger {
 public:
  Merger(Plan& plan, rows::Editor& editor, rows::Identity identity)
      : plan_(plan),
        editor_(editor),
        identity_(std::move(identity)),
        new_keys_(rows::columns_at(plan.table, identity_.key)),
        partnered_(editor.file_count()) {}

  Status run(const delta::TableLocation& table, const JoinInput& input, size_t input_rows) {
    LAKEKIT_TRY(found_partner_, make_bitmap(input_rows, false));
    LAKEKIT_TRY(changed_partner_, make_bitmap(input_rows, false));
    LAKEKIT_CHECK(join_rows(plan_, table, editor_, input, [&](const Batch& pairs) { return take_pairs(pairs); }));
    used_ = count_bits(changed_partner_.data(), input_rows);
    if (!plan_.by_source.empty()) {
      LAKEKIT_CHECK(editor_.scan(plan_.names(plan_.by_source_columns), plan_.by_source_filter,
                                 [&](const Batch& scanned) { return take_stored(scanned); }));
    }
    partnered_.clear();
    if (plan_.not_matched.empty()) return {};
    size_t first = 0;
    return input.spool.for_each(
        [&](const Batch& given) { return take_input(given, std::exchange(first, first + given.rows)); });
  }

  /// The input rows that updated or deleted a row.
  uint64_t used() const { return used_; }
  /// Of a table that has a key.
  const rows::KeyBounds& new_keys() const { return new_keys_; }

 private:
  /// `stored` are joint rows that end with their `Positions`.
  Status change(Step& step, const Batch& stored) {
    const bool updates = step.action == MergeClause::Action::update;
    const std::vector<rows::Origin> origins = editor_.remove_scanned(stored, updates);
    if (!updates) return {};
    const rows::KeyPlaces places(plan_.target.on_columns, stored);
    LAKEKIT_TRY(const Batch successors, step.assigner.apply(stored, &places));
    return editor_.replace(successors, origins);
  }

  /// As in Spark: with one DELETE for all matches, any partner would do the same.
  bool allows_several_partners() const {
    const std::vector<Step>& steps = plan_.matched;
    return steps.empty() || (steps[0].action == MergeClause::Action::remove && steps[0].condition.always_true());
  }

  Status take_pairs(const Batch& pairs) {
    const uint64_t* const numbers = input_numbers(pairs);
    for (size_t row = 0; row < pairs.rows; ++row) set_bit(found_partner_.data(), static_cast<size_t>(numbers[row]));
    if (plan_.matched.empty() && plan_.by_source.empty()) return {};
    LAKEKIT_TRY(Buffer open, make_bitmap(pairs.rows, true));
    const rows::Positions at(pairs);
    for (size_t row = 0; row < pairs.rows; ++row) {
      RoaringBitmap& partnered = partnered_[at.file(row)];
      if (!partnered.contains(at.position(row))) {
        partnered.add(at.position(row));
      } else if (allows_several_partners()) {
        set_bit(open.data(), row, false);
      } else {
        const std::string key = rows::KeyPlaces(plan_.target.on_columns, pairs).place_of(row);
        return fail(Errc::invalid_data, "the input has several rows that match one row of the table",
                    key.empty() ? "" : ", with ", key, "; leave one of them, or use upsert, which picks the latest");
      }
    }
    return dispatch(plan_.matched, pairs, std::move(open), [&](Step& step, const Batch& taken) {
      for (const uint64_t number : std::span(input_numbers(taken), taken.rows)) {
        set_bit(changed_partner_.data(), static_cast<size_t>(number));
      }
      return change(step, taken);
    });
  }

  Status take_stored(const Batch& scanned) {
    LAKEKIT_TRY(Buffer open, make_bitmap(scanned.rows, true));
    const rows::Positions at(scanned);
    for (size_t row = 0; row < scanned.rows; ++row) {
      if (partnered_[at.file(row)].contains(at.position(row))) set_bit(open.data(), row, false);
    }
    Batch stored = plan_.spread(scanned.columns, scanned.rows, plan_.by_source_columns);
    stored.columns.insert(stored.columns.end(), scanned.columns.end() - 2, scanned.columns.end());
    return dispatch(plan_.by_source, stored, std::move(open),
                    [&](Step& step, const Batch& taken) { return change(step, taken); });
  }

  Status insert(Step& step, const Batch& given) {
    Batch values = {step.inserted, {}, given.rows};
    for (BoundExpr& value : step.values) {
      LAKEKIT_TRY(values.columns.emplace_back(), value.evaluate(given));
    }
    const rows::KeyPlaces places(plan_.source.on_columns, given);
    LAKEKIT_TRY(const Batch fresh, plan_.checks.conform(values, &places));
    LAKEKIT_CHECK(plan_.checks.check(fresh, &places));
    if (!identity_.key.empty()) {
      LAKEKIT_CHECK(identity_.check_present(editor_.definition(), fresh, &places));
      new_keys_.add(project(fresh, identity_.key));
    }
    return editor_.insert(fresh);
  }

  Status take_input(const Batch& input, size_t first) {
    LAKEKIT_TRY(Buffer open, make_bitmap(input.rows, false));
    for (size_t row = 0; row < input.rows; ++row)
      set_bit(open.data(), row, !get_bit(found_partner_.data(), first + row));
    return dispatch(plan_.not_matched, joint_input(plan_, input), std::move(open),
                    [&](Step& step, const Batch& taken) { return insert(step, taken); });
  }

  Plan& plan_;
  rows::Editor& editor_;
  const rows::Identity identity_;
  rows::KeyBounds new_keys_;
  std::vector<RoaringBitmap> partnered_;  // by file
  Buffer found_partner_;                  // a bit for each input row
  Buffer changed_partner_;                // likewise
  uint64_t used_ = 0;
};

/// A merge's own condition need not be the table's key, so nothing else keeps its inserts from doubling one.
inline Status check_new_keys(txn::Staging& staging, const rows::KeyBounds& keys) {
  LAKEKIT_TRY(const Snapshot view, staging.view());
  LAKEKIT_TRY(const Expr where, keys.file_filter(view));
  LAKEKIT_TRY(const txn::KeyFaults faults, txn::find_key_faults(staging, where));
  if (faults.repeated == 0) return {};
  return fail(Errc::invalid_data, staging.location().path, ": the merge would leave several rows with the key ",
              faults.example, "; match on the table's key, and give each new key once");
}

inline Result<RowCounts> merge_rows(txn::Staging& staging, BatchSource* source, writing::Spool& spool,
                                    const MergeOptions& options, bool previews) {
  if (options.merge_schema && staging.table_exists()) {
    LAKEKIT_CHECK(txn::merge_schema(staging, stored_input(options, spool.schema())));
  }
  LAKEKIT_TRY(const Snapshot view, staging.view());
  LAKEKIT_TRY(const rows::Identity identity, rows::Identity::of(staging.definition()));
  LAKEKIT_TRY(Plan plan, Plan::make(view, spool.schema(), options));
  if (!plan.matched.empty() || !plan.by_source.empty()) LAKEKIT_CHECK(staging.check_removable());

  rows::KeyBounds bounds(plan.stored_keys);
  JoinInput input = {spool};
  size_t input_rows = 0;
  LAKEKIT_CHECK(rows::look_through(source, spool, [&](const Batch& given) -> Status {
    LAKEKIT_TRY(Batch keyed, keyed_input(plan, given, 0));
    input_rows += given.rows;
    input.rows += keyed.rows;
    input.bytes += rows::plain_size(keyed);
    keyed.columns.resize(plan.stored_keys.size());
    bounds.add(keyed);
    return {};
  }));
  LAKEKIT_TRY(const Expr in_files, bounds.file_filter(view));
  LAKEKIT_TRY(const Expr in_rows, bounds.row_filter());
  input.where = plan.stored_filter && in_rows;

  LAKEKIT_TRY(auto files, staging.read_files((plan.stored_filter && in_files) || plan.by_source_filter));
  LAKEKIT_TRY(rows::Editor editor, rows::Editor::open(staging, std::move(files)));
  if (previews) editor.only_count();
  Merger merger(plan, editor, identity);
  LAKEKIT_CHECK(merger.run(staging.location(), input, input_rows));
  LAKEKIT_TRY(RowCounts counts, editor.finish());
  counts.ignored = input_rows - merger.used() - counts.inserted;
  if (!identity.key.empty() && counts.inserted != 0) LAKEKIT_CHECK(check_new_keys(staging, merger.new_keys()));

  txn::Change change = rows::merge_step(counts);
  change.parameters["predicate"] = options.on.to_string();
  LAKEKIT_CHECK(staging.stage(std::move(change)));
  return counts;
}

inline rows::SpooledEdit merge_edit(const MergeOptions& options, bool previews) {
  return [&options, previews](txn::Staging& staging, BatchSource* source, writing::Spool& spool) {
    return merge_rows(staging, source, spool, options, previews);
  };
}

}  // namespace detail::merging

LAKEKIT_INLINE Result<RowCounts> merge(Transaction& transaction, BatchSource& rows, const MergeOptions& options) {
  return detail::rows::stage_spooled(transaction, rows, detail::merging::merge_edit(options, false));
}

LAKEKIT_INLINE Result<RowReport> merge(Table& table, BatchSource& rows, const MergeOptions& options,
                                       const CommitOptions& commits) {
  const bool in_parts = commits.every_rows != 0 || commits.every_time != Duration::zero() || commits.stop;
  for (const MergeClause& clause : options.when) {
    if (!in_parts || clause.rows != MergeClause::Rows::not_matched_by_source) continue;
    return detail::fail(Errc::invalid_argument,
                        "NOT MATCHED BY SOURCE needs all of the input in one commit; leave out --commit-every");
  }
  return detail::rows::commit_spooled(table, rows, commits, detail::merging::merge_edit(options, false));
}

LAKEKIT_INLINE Result<RowReport> preview_merge(Table& table, BatchSource& rows, const MergeOptions& options) {
  return detail::rows::preview(table, [&](Transaction& transaction) {
    return detail::rows::stage_spooled(transaction, rows, detail::merging::merge_edit(options, true));
  });
}

}  // namespace lakekit
