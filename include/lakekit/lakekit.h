/* lakekit for C, and for any language with a foreign-function interface. Link CMake's `lakekit::c`, or build
 * the shared library with `meson setup -Dcapi=true`. Rows travel as C structs or as Arrow streams.
 *
 * A call gives NULL on success, or an error that the caller frees. Options are a NULL-terminated array of "name=value"
 * strings, or NULL; they have the names and values of the command's flags. An unknown one is an error. A call that
 * takes a path also takes the options threads, memory-limit and durability. Strings are UTF-8. No string, option or
 * layout is kept after the call. Any threads may use a table, an appender or a caretaker at once, and one at a time a
 * reader or a stream. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "lakekit/api/data/arrow_abi.h"

#ifdef __cplusplus
extern "C" {
#endif
#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility push(default)
#endif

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

/** Opens a path or URL. Options: create=true to let a write make the table. */
lakekit_error* lakekit_open(const char* path, const char* const* options, lakekit_table** table);
/** Frees a table that no call is using, or NULL. Streams and readers that it gave stay valid. */
void lakekit_close(lakekit_table* table);

/** Fills `rows`, which the caller releases, from the newest version. After a failure there is nothing to release.
 *  Options: columns, where, limit, version, timestamp, savepoint, and journal=true to add the rows that appenders
 *  have not yet committed. */
lakekit_error* lakekit_scan(lakekit_table* table, const char* const* options, struct ArrowArrayStream* rows);

/** Writes `rows` as one commit, and releases them, also on failure. `version` may be NULL.
 *  Options: mode, replace-where, and those that `lakekit_upsert` shares: partition-by, key, ordering, table-type,
 *  property (repeatable), merge-schema=true, txn. */
lakekit_error* lakekit_write(lakekit_table* table, struct ArrowArrayStream* rows, const char* const* options,
                             int64_t* version);
/** As `lakekit_write`, but leaves one row for each key. Options: the shared ones, partial=true, op-column. */
lakekit_error* lakekit_upsert(lakekit_table* table, struct ArrowArrayStream* rows, const char* const* options,
                              int64_t* version);

/** The type of a struct's member. */
enum lakekit_type {
  LAKEKIT_BOOL = 1, /**< One byte; any but 0 is true. */
  LAKEKIT_INT8 = 2,
  LAKEKIT_INT16 = 3,
  LAKEKIT_INT32 = 4,
  LAKEKIT_INT64 = 5,
  LAKEKIT_UINT8 = 6,
  LAKEKIT_UINT16 = 7,
  LAKEKIT_UINT32 = 8,
  LAKEKIT_UINT64 = 9,
  LAKEKIT_FLOAT = 10,
  LAKEKIT_DOUBLE = 11,
  LAKEKIT_TEXT = 12,      /**< `char[N]`, in UTF-8. It ends at the first zero byte, or fills the array. */
  LAKEKIT_BYTES = 13,     /**< `uint8_t[N]`, all of it. */
  LAKEKIT_TIMESTAMP = 14, /**< `int64_t` microseconds since 1970 UTC. */
  LAKEKIT_DATE = 15,      /**< `int32_t` days since 1970. */
};

/** A member that is a column. The macros below fill it in. */
struct lakekit_field {
  const char* name; /**< The column's. */
  int type;         /**< One of `enum lakekit_type`. */
  size_t offset;    /**< In the struct. It need not be aligned. */
  size_t size;      /**< Of the whole member, in bytes. */
  size_t count;     /**< Of an array of `type`, which is stored as a list; otherwise 0. */
  int optional;     /**< If not 0, the column is nullable, */
  size_t present;   /**< and a row has a value where the byte at this offset is not 0. */
};

/** A struct, which may be packed. Members that it leaves out are not stored, and are read as zeros. */
struct lakekit_layout {
  const struct lakekit_field* fields;
  size_t field_count;
  size_t struct_size;
};

#define LAKEKIT_DETAIL_MEMBER(Struct, member, type) \
#member, type, offsetof(Struct, member), sizeof(((Struct*)0)->member)
/** `LAKEKIT_FIELD(struct reading, celsius, LAKEKIT_FLOAT)`. */
#define LAKEKIT_FIELD(Struct, member, type) \
  { LAKEKIT_DETAIL_MEMBER(Struct, member, type), 0, 0, 0 }
/** A member that is null where the `bool` member `flag` is false. Each such member needs a flag of its own. */
#define LAKEKIT_OPTIONAL_FIELD(Struct, member, type, flag) \
  { LAKEKIT_DETAIL_MEMBER(Struct, member, type), 0, 1, offsetof(Struct, flag) }
/** A member that is an array of `type`, such as `float axes[3]`. */
#define LAKEKIT_ARRAY_FIELD(Struct, member, type) \
  { LAKEKIT_DETAIL_MEMBER(Struct, member, type), sizeof(((Struct*)0)->member) / sizeof(((Struct*)0)->member[0]), 0, 0 }
/** `LAKEKIT_LAYOUT(struct reading, fields)`, where `fields` is an array of `struct lakekit_field`. */
#define LAKEKIT_LAYOUT(Struct, fields) \
  { fields, sizeof(fields) / sizeof((fields)[0]), sizeof(Struct) }

/** What a health event is about. A later release may add kinds. */
enum lakekit_health_kind {
  LAKEKIT_FAILED_UPKEEP = 1,    /**< A flush, compaction, clean-up or shipment failed, and will be tried again. */
  LAKEKIT_DROPPED_ROWS = 2,     /**< Rows were given up, for age or for room. */
  LAKEKIT_CLOCK_JUMP = 3,       /**< The clock was set, so ages are counted anew. */
  LAKEKIT_DAMAGE = 4,           /**< Stored bytes were found damaged, and were set aside or passed over. */
  LAKEKIT_BACKLOG = 5,          /**< Rows are waiting that should have been committed or shipped by now. */
  LAKEKIT_UNKNOWN_PROPERTY = 6, /**< A property of lakekit's means nothing, and is probably misspelt. */
};

/** Something that happened with no caller there to be told. It is valid during the callback, and may grow at its end.
 */
struct lakekit_health_event {
  int kind;              /**< One of `enum lakekit_health_kind`. */
  const char* kind_name; /**< Such as "dropped_rows". */
  int64_t time;          /**< In microseconds since 1970 UTC. */
  const char* path;      /**< The file that it concerns, or else the table. */
  const char* message;   /**< One line: what happened, and what was done about it. */
  uint64_t rows;         /**< Rows that were lost or dropped, as far as is known. */
};

/** Whom to tell of health events; a call may be given NULL instead. It is copied. `on_event` runs on the thread that
 *  met the event, perhaps on several at once, and must not call lakekit. */
struct lakekit_health {
  void (*on_event)(void* context, const struct lakekit_health_event* event);
  void* context;
};

/** Appends structs to a table through a journal, so that an append costs one sync and many become one commit. */
typedef struct lakekit_appender lakekit_appender;

/** Opens or creates the table, and commits what an earlier run left in the journal.
 *  Options for the journal: name, journal-size, max-journal-size, flush-after, compression, and background=true to
 *  flush on a thread of its own. For a new table: partition-by, property, and the upkeep policy in max-age, age-column,
 *  max-size, when-full=refuse|drop and keep-history. update-table=true makes a table that exists take the layout's new
 *  fields, the properties and the policy. */
lakekit_error* lakekit_appender_open(const char* path, const struct lakekit_layout* layout, const char* const* options,
                                     const struct lakekit_health* health, lakekit_appender** appender);
/** Appends `count` structs, all or none. On return they survive a power cut. */
lakekit_error* lakekit_append(lakekit_appender* appender, const void* rows, size_t count);
/** Commits all that was appended. After any failure it is safe to call again. */
lakekit_error* lakekit_flush(lakekit_appender* appender);
/** Starts a flush if a row has waited for flush-after. Appends do this too, so only an idle logger need call it. */
void lakekit_flush_if_due(lakekit_appender* appender);
/** Frees an appender that no call is using, or NULL. Rows that were not flushed stay in the journal. */
void lakekit_appender_close(lakekit_appender* appender);

/** Reads rows into structs. */
typedef struct lakekit_reader lakekit_reader;

/** Starts on the newest version, and reads only the layout's columns. Options: those of `lakekit_scan` but columns.
 *  A null, or a column that the table lacks, needs an optional field. */
lakekit_error* lakekit_reader_open(lakekit_table* table, const struct lakekit_layout* layout,
                                   const char* const* options, lakekit_reader** reader);
/** Fills up to `capacity` structs, and sets `count` to their number, which is 0 at the end. A value that does not fit
 *  its member is an error. After an error, every later call repeats it. */
lakekit_error* lakekit_read(lakekit_reader* reader, void* rows, size_t capacity, size_t* count);
/** Frees a reader, or NULL. */
void lakekit_reader_close(lakekit_reader* reader);

/** Keeps a table in order beside its appenders: it follows the upkeep policy, mends damage, and ships new rows. */
typedef struct lakekit_caretaker lakekit_caretaker;

/** The table need not exist yet. Options: background=true to work on threads of its own; ship-to, ship-every and
 *  backlog-after; and name and bandwidth, as for `lakekit_sync`. */
lakekit_error* lakekit_caretaker_open(const char* path, const char* const* options, const struct lakekit_health* health,
                                      lakekit_caretaker** caretaker);
/** Does what is due, on this thread. Without background=true, call it every few seconds. */
lakekit_error* lakekit_run_due(lakekit_caretaker* caretaker);
/** Ships what has been committed, due or not, as before a shutdown. */
lakekit_error* lakekit_ship_now(lakekit_caretaker* caretaker);
/** Waits for the step that is under way, and frees the caretaker, or NULL. */
void lakekit_caretaker_close(lakekit_caretaker* caretaker);

/** Runs the table's upkeep policy once. */
lakekit_error* lakekit_upkeep(const char* path, const char* const* options, const struct lakekit_health* health);
/** Brings the table at `target`, which is created if it is missing, up to date with the commits at `path`. After any
 *  failure, run it again: no row arrives twice. Options: mode=append|mirror, name, bandwidth. */
lakekit_error* lakekit_sync(const char* path, const char* target, const char* const* options,
                            const struct lakekit_health* health);
/** Checks every file, and sets the damage aside; stop the table's writers first. Each fault that it mends is a health
 *  event, and one that it cannot mend is `LAKEKIT_CORRUPT`. `rows_lost` may be NULL. Options: dry-run=true. */
lakekit_error* lakekit_repair(const char* path, const char* const* options, const struct lakekit_health* health,
                              uint64_t* rows_lost);

/** One of `enum lakekit_code`. */
int lakekit_error_code(const lakekit_error* error);
/** One line of UTF-8, valid until the error is freed; empty for NULL. */
const char* lakekit_error_message(const lakekit_error* error);
/** Frees an error, or NULL. */
void lakekit_error_free(lakekit_error* error);

#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
