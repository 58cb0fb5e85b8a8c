// Changing a table's columns, properties and constraints.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// Changes to a table's metadata, made in the order of these members. `a.b` names the field `b` of the struct `a`,
/// unless a column has that very name.
///
/// Renaming or dropping a column rewrites no file. It switches column mapping on, which not every engine can write to.
struct Alteration {
  std::vector<std::string> drop_constraints = {};
  std::vector<std::string> drop_columns = {};
  Properties rename_columns = {};       ///< From the old name to the new one, all at once.
  std::vector<Field> add_columns = {};  ///< Nullable, unless the table has no rows. Old rows read null.
  std::vector<std::string> unset_properties = {};
  Properties set_properties = {};   ///< A new `lakekit.key` must be in every row, and differ from row to row.
  Properties add_constraints = {};  ///< From a name to SQL that must be true of every row, those in the table included.
};

/// Stages `alteration`. After a failure the transaction is as it was before the call.
Status alter(Transaction& transaction, const Alteration& alteration);
/// Commits `alteration`.
Result<Version> alter(Table& table, const Alteration& alteration);

/// Gives columns, or fields named as `a.b`, other types. If the table has `delta.enableTypeWidening` and Delta counts
/// each change as a widening, no file changes. Otherwise every file is rewritten, and a value that does not fit is an
/// error. After a failure the transaction is as it was before the call.
Status change_columns(Transaction& transaction, const std::vector<Field>& columns);
/// The same as one commit.
Result<Version> change_columns(Table& table, const std::vector<Field>& columns);

}  // namespace lakekit
