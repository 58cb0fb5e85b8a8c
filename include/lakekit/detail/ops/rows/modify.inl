// `delete_rows` and `update`.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/ops/rows/editor.hpp"
#include "lakekit/detail/ops/rows/edits.hpp"
#include "lakekit/detail/ops/rows/keys.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit {
namespace detail::rows {

inline Result<Editor> edit_matching(Staging& staging, const Expr& where) {
  LAKEKIT_CHECK(staging.check_removable());
  LAKEKIT_TRY(auto files, staging.read_files(where));
  return Editor::open(staging, std::move(files));
}

inline void remove_scanned(Editor& editor, const Batch& scanned, bool replaced) {
  const Positions at(scanned);
  for (size_t row = 0; row < scanned.rows; ++row) {
    editor.remove(static_cast<size_t>(at.files[row]), static_cast<uint64_t>(at.rows[row]), replaced);
  }
}

LAKEKIT_INLINE Result<RowCounts> delete_matching(Transaction& transaction, const Expr& where) {
  LAKEKIT_TRY(Editor editor, edit_matching(Staging::of(transaction), where));
  LAKEKIT_CHECK(editor.drop_matching_files());
  LAKEKIT_CHECK(editor.scan({}, where, [&](const Batch& matches) {
    remove_scanned(editor, matches, false);
    return Status();
  }));
  return editor.finish();
}

/// Applies assignments to rows of one table.
class Assigner {
 public:
  static Result<Assigner> make(const Snapshot& table, const std::vector<Assignment>& set) {
    if (set.empty()) return fail(Errc::invalid_argument, "an update needs an assignment");
    Assigner assigner;
    LAKEKIT_TRY(assigner.checks_, writing::RowChecks::make(table));
    LAKEKIT_TRY(assigner.identity_, Identity::of(*table.state().definition));
    for (const Assignment& assignment : set) {
      const Status added = assigner.add(table.state().definition->schema, assignment);
      if (!added) return added.error().at("setting ", assignment.target.to_string());
    }
    return assigner;
  }

  Result<Batch> apply(const Batch& old_rows) {
    Batch rows = old_rows;
    for (Rule& rule : rules_) {
      Result<Column> values = rule.value.evaluate(old_rows);
      if (!values) return values.error().at("setting ", rule.target);
      LAKEKIT_CHECK(store_at(rows.columns[rule.path[0]], std::span(rule.path).subspan(1), *std::move(values)));
    }
    LAKEKIT_CHECK(checks_.regenerate(rows));
    LAKEKIT_CHECK(check_identity(old_rows, rows));
    const KeyPlaces places(identity_, rows);
    LAKEKIT_CHECK(checks_.check(rows, &places));
    return rows;
  }

 private:
  struct Rule {
    std::string target;
    FieldPath path;
    BoundExpr value;
  };

  Status add(const Schema& schema, const Assignment& assignment) {
    LAKEKIT_TRY(const BoundExpr target, BoundExpr::bind(assignment.target, schema));
    const FieldPath path = expr::path_of(target.root());
    if (path.empty()) return fail(Errc::invalid_argument, "only a column or a field of a struct can be set");
    if (assignment.value.empty()) return fail(Errc::invalid_argument, "there is no value");
    if (schema[path[0]].metadata.contains("delta.generationExpression")) {
      return fail(Errc::invalid_argument, "it is a generated column; set those it is computed from");
    }
    for (const Rule& rule : rules_) {
      const auto shared = static_cast<ptrdiff_t>(std::min(path.size(), rule.path.size()));
      if (std::equal(path.begin(), path.begin() + shared, rule.path.begin())) {
        return fail(Errc::invalid_argument, "it is set twice");
      }
    }
    LAKEKIT_TRY(BoundExpr value, BoundExpr::bind_as(assignment.value, schema, target.type()));
    rules_.push_back({assignment.target.to_string(), path, std::move(value)});
    return {};
  }

  /// As in Spark, setting a field of a null struct makes a struct whose other fields are null.
  static Status store_at(Column& column, std::span<const size_t> fields, Column values) {
    if (fields.empty()) {
      column = std::move(values);
      return {};
    }
    for (size_t index = 0; index < column.children.size(); ++index) {
      LAKEKIT_TRY(column.children[index], field_of(column, index));
    }
    column.null_count = 0;
    return store_at(column.children[fields[0]], fields.subspan(1), std::move(values));
  }

  Status check_identity(const Batch& old_rows, const Batch& rows) const {
    for (const size_t column : identity_.key) {
      for (size_t row = 0; row < rows.rows; ++row) {
        if (compare_rows(old_rows.columns[column], row, rows.columns[column], row) == 0) continue;
        return fail(Errc::invalid_argument, "an update cannot change the key column ", quote(rows.schema[column].name),
                    ", which could double a key; delete the row and upsert another");
      }
    }
    for (const Rule& rule : rules_) {
      if (rule.path[0] != identity_.ordering || rows.columns[rule.path[0]].null_count == 0) continue;
      return fail(Errc::invalid_data, "the ordering column ", rule.target, " cannot be set to null");
    }
    return {};
  }

  writing::RowChecks checks_;
  Identity identity_;
  std::vector<Rule> rules_;
};

inline Result<RowCounts> update_matching(Staging& staging, const std::vector<Assignment>& set, const Expr& where) {
  LAKEKIT_TRY(const Snapshot view, staging.view());
  LAKEKIT_TRY(Assigner assigner, Assigner::make(view, set));
  LAKEKIT_TRY(Editor editor, edit_matching(staging, where));
  const Schema& schema = editor.definition().schema;
  LAKEKIT_CHECK(editor.scan(names_of(schema), where, [&](const Batch& matches) -> Status {
    remove_scanned(editor, matches, true);
    LAKEKIT_TRY(const Batch rows, assigner.apply(columns_from(matches, 0, schema)));
    // Without a filter no row stays behind, so there is no file to wait for.
    const std::vector<uint32_t> origins(where.empty() ? 0 : rows.rows,
                                        static_cast<uint32_t>(Positions(matches).files[0]));
    return editor.replace(rows, origins);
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
    return detail::rows::update_matching(detail::txn::Staging::of(transaction), set, where);
  });
}

LAKEKIT_INLINE Result<RowReport> update(Table& table, const std::vector<Assignment>& set, const Expr& where) {
  return detail::rows::commit_edit(table, [&](Transaction& transaction) { return update(transaction, set, where); });
}

}  // namespace lakekit
