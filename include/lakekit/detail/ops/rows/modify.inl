// `delete_rows` and `update`, and their previews.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/rows/assigner.hpp"
#include "lakekit/detail/ops/rows/editor.hpp"
#include "lakekit/detail/ops/rows/edits.hpp"

namespace lakekit {
namespace detail::rows {

inline Result<Editor> edit_matching(Staging& staging, const Expr& where, bool previews) {
  LAKEKIT_CHECK(staging.check_removable());
  LAKEKIT_TRY(auto files, staging.read_files(where));
  LAKEKIT_TRY(Editor editor, Editor::open(staging, std::move(files)));
  if (previews) editor.only_count();
  return editor;
}

LAKEKIT_INLINE Result<RowCounts> delete_matching(Transaction& transaction, const Expr& where, bool previews) {
  LAKEKIT_TRY(Editor editor, edit_matching(Staging::of(transaction), where, previews));
  LAKEKIT_CHECK(editor.drop_matching_files());
  LAKEKIT_CHECK(editor.scan({}, where, [&](const Batch& matches) {
    editor.remove_scanned(matches, false);
    return Status();
  }));
  return editor.finish();
}

inline Result<RowCounts> update_matching(Staging& staging, const std::vector<Assignment>& set, const Expr& where,
                                         bool previews) {
  LAKEKIT_TRY(const Snapshot view, staging.view());
  LAKEKIT_TRY(Assigner assigner, Assigner::make(view, set, view.schema()));
  LAKEKIT_TRY(Editor editor, edit_matching(staging, where, previews));
  const Schema& schema = editor.definition().schema;
  const bool in_place = editor.start_patching(assigner.targets());
  const auto columns = in_place && !editor.needs_whole_rows() ? assigner.sources() : writing::all_columns(schema);
  std::vector<std::string> names;
  for (const size_t column : columns) names.push_back(schema[column].name);
  LAKEKIT_CHECK(editor.scan(std::move(names), where, [&](const Batch& matches) -> Status {
    LAKEKIT_TRY(const Batch rows, assigner.apply(writing::spread_columns(schema, matches, columns)));
    return in_place ? editor.patch(rows, matches) : editor.replace(rows, editor.remove_scanned(matches, true));
  }));
  return editor.finish();
}

/// Runs `edit` as one step, and names it for the history if it changed a row.
inline Result<RowCounts> run_edit(Transaction& transaction, const char* operation, const Expr& where,
                                  const std::function<Result<RowCounts>()>& edit) {
  Staging& staging = Staging::of(transaction);
  RowCounts counts;
  LAKEKIT_CHECK(staging.atomically([&]() -> Status {
    LAKEKIT_TRY(counts, edit());
    txn::Change change = {.operation = operation};
    if (!where.empty()) change.parameters["predicate"] = where.to_string();
    change.metrics = {{counts.updated != 0 ? "numUpdatedRows" : "numDeletedRows", counts.updated + counts.deleted}};
    return staging.stage(std::move(change));
  }));
  return counts;
}

inline Result<RowReport> commit_edit(Table& table, const std::function<Result<RowCounts>(Transaction&)>& edit) {
  RowReport changed;
  LAKEKIT_TRY(changed.version, table.transact([&](Transaction& transaction) -> Status {
    LAKEKIT_TRY(static_cast<RowCounts&>(changed), edit(transaction));
    return {};
  }));
  changed.commits = changed.deleted + changed.updated != 0;
  return changed;
}

LAKEKIT_INLINE Result<RowReport> preview(Table& table, const std::function<Result<RowCounts>(Transaction&)>& edit) {
  const BudgetScope budget(table.options().resources.memory);
  LAKEKIT_TRY(Transaction transaction, table.begin());
  RowReport report;
  report.version = Staging::of(transaction).base().version();
  LAKEKIT_TRY(static_cast<RowCounts&>(report), edit(transaction));
  return report;
}

}  // namespace detail::rows

LAKEKIT_INLINE Result<RowCounts> delete_rows(Transaction& transaction, const Expr& where) {
  return detail::rows::run_edit(transaction, "DELETE", where,
                                [&] { return detail::rows::delete_matching(transaction, where); });
}

LAKEKIT_INLINE Result<RowReport> delete_rows(Table& table, const Expr& where) {
  return detail::rows::commit_edit(table, [&](Transaction& transaction) { return delete_rows(transaction, where); });
}

LAKEKIT_INLINE Result<RowCounts> update(Transaction& transaction, const std::vector<Assignment>& set,
                                        const Expr& where) {
  return detail::rows::run_edit(transaction, "UPDATE", where, [&] {
    return detail::rows::update_matching(detail::txn::Staging::of(transaction), set, where, false);
  });
}

LAKEKIT_INLINE Result<RowReport> update(Table& table, const std::vector<Assignment>& set, const Expr& where) {
  return detail::rows::commit_edit(table, [&](Transaction& transaction) { return update(transaction, set, where); });
}

LAKEKIT_INLINE Result<RowReport> preview_delete(Table& table, const Expr& where) {
  using namespace detail::rows;
  return preview(table, [&](Transaction& transaction) { return delete_matching(transaction, where, true); });
}

LAKEKIT_INLINE Result<RowReport> preview_update(Table& table, const std::vector<Assignment>& set, const Expr& where) {
  using namespace detail::rows;
  return preview(table,
                 [&](Transaction& transaction) { return update_matching(Staging::of(transaction), set, where, true); });
}

}  // namespace lakekit
