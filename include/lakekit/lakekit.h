/* lakekit for C, and for any language with a foreign-function interface. Build it with `meson setup -Dcapi=true`.
 *
 * A call gives NULL on success, or an error that the caller frees. Options are a NULL-terminated array of "name=value"
 * strings, or NULL; they have the names and values of the command's flags. Any thread may use a table. */
#pragma once

#include <stdint.h>

#include "lakekit/data/arrow/abi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** A Delta table, a Hudi table or a Parquet file. Only a Delta table can be changed. */
typedef struct lakekit_table lakekit_table;
/** Why a call failed. */
typedef struct lakekit_error lakekit_error;

/** What `lakekit_error_code` gives. */
enum lakekit_code {
  LAKEKIT_INVALID_ARGUMENT = 1,
  LAKEKIT_INVALID_DATA,
  LAKEKIT_CORRUPT,
  LAKEKIT_UNSUPPORTED,
  LAKEKIT_NOT_FOUND,
  LAKEKIT_ALREADY_EXISTS,
  LAKEKIT_IO,
  LAKEKIT_NO_SPACE,
  LAKEKIT_OUT_OF_MEMORY,
  LAKEKIT_CONFLICT,        /**< Nothing changed, and it is safe to run again. */
  LAKEKIT_OUTCOME_UNKNOWN, /**< The commit may have landed. Look before running again. */
};

/** Opens a path or URL. Options: threads, memory-limit, durability, and create=true to let a write make the table. */
lakekit_error* lakekit_open(const char* path, const char* const* options, lakekit_table** table);
/** Frees a table, or NULL. Streams that it gave stay valid. */
void lakekit_close(lakekit_table* table);

/** Fills `rows`, which the caller releases, from the newest version.
 *  Options: columns, where, limit, version, timestamp, savepoint. */
lakekit_error* lakekit_scan(lakekit_table* table, const char* const* options, struct ArrowArrayStream* rows);

/** Writes `rows` as one commit, and releases them, also on failure. `version` may be NULL.
 *  Options: mode, replace-where, and those that `lakekit_upsert` shares: partition-by, key, ordering, table-type,
 *  property (repeatable), merge-schema=true, txn. */
lakekit_error* lakekit_write(lakekit_table* table, struct ArrowArrayStream* rows, const char* const* options,
                             int64_t* version);
/** As `lakekit_write`, but leaves one row for each key. Options: the shared ones, partial=true, op-column. */
lakekit_error* lakekit_upsert(lakekit_table* table, struct ArrowArrayStream* rows, const char* const* options,
                              int64_t* version);

/** One of `enum lakekit_code`. */
int lakekit_error_code(const lakekit_error* error);
/** One line of UTF-8, valid until the error is freed. */
const char* lakekit_error_message(const lakekit_error* error);
/** Frees an error, or NULL. */
void lakekit_error_free(lakekit_error* error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
