/* lakekit for C, and for any language with a foreign-function interface. Build it with `meson setup -Dcapi=true`.
 *
 * A call gives NULL on success, or an error that the caller frees. Options are a NULL-terminated array of "name=value"
 * strings, or NULL; they have the names and values of the command's flags. An unknown one is an error. Strings are
 * UTF-8, and are not kept after the call. Any threads may use a table at once, and one at a time a stream. */
#pragma once

#include <stdint.h>

#include "lakekit/api/data/arrow_abi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** A Delta table, a Hudi table or a Parquet file. Only a Delta table can be changed. */
typedef struct lakekit_table lakekit_table;
/** Why a call failed. */
typedef struct lakekit_error lakekit_error;

/** What `lakekit_error_code` gives. A later release may add codes: take an unknown one as a plain failure. */
enum lakekit_code {
  LAKEKIT_OK = 0,               /**< Of NULL, which is no error. */
  LAKEKIT_INVALID_ARGUMENT = 1, /**< The request is wrong: an unknown option or column, a bad expression. */
  LAKEKIT_INVALID_DATA = 2,     /**< Input rows are wrong. */
  LAKEKIT_CORRUPT = 3,          /**< Stored bytes are damaged. */
  LAKEKIT_UNSUPPORTED = 4,      /**< It needs a feature that this build lacks. */
  LAKEKIT_NOT_FOUND = 5,        /**< No such file, table or version. */
  LAKEKIT_ALREADY_EXISTS = 6,   /**< The name is taken. */
  LAKEKIT_IO = 7,               /**< The storage failed. */
  LAKEKIT_NO_SPACE = 8,         /**< The disk is full, or the table is at its size cap. */
  LAKEKIT_OUT_OF_MEMORY = 9,    /**< Over the memory limit. */
  LAKEKIT_CONFLICT = 10,        /**< Nothing changed, and it is safe to run again. */
  LAKEKIT_OUTCOME_UNKNOWN = 11, /**< The commit may have landed. Look before running again. */
};

/** The release of the library that is loaded, such as "0.1.0". Never freed. */
const char* lakekit_version(void);

/** Opens a path or URL. Options: threads, memory-limit, durability, and create=true to let a write make the table. */
lakekit_error* lakekit_open(const char* path, const char* const* options, lakekit_table** table);
/** Frees a table that no call is using, or NULL. Streams that it gave stay valid. */
void lakekit_close(lakekit_table* table);

/** Fills `rows`, which the caller releases, from the newest version. After a failure there is nothing to release.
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
/** One line of UTF-8, valid until the error is freed; empty for NULL. */
const char* lakekit_error_message(const lakekit_error* error);
/** Frees an error, or NULL. */
void lakekit_error_free(lakekit_error* error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
