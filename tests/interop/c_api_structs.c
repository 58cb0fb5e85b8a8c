/* The C API with structs, as C uses it. test_c_api_structs.py runs one scenario at a time, in an empty folder. */

#include <lakekit/lakekit.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OPTIONS(...) ((const char* const[]){__VA_ARGS__, NULL})
#define CHECK(test) check(test, #test, __LINE__)
#define MUST(call) expect(call, LAKEKIT_OK, "", __LINE__)
#define FAILS(call, code, words) expect(call, code, words, __LINE__)

static void check(bool holds, const char* what, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, what);
  exit(1);
}

static void expect(lakekit_error* error, int code, const char* words, int line) {
  const char* message = lakekit_error_message(error);
  check(lakekit_error_code(error) == code && strstr(message, words), error ? message : "no error", line);
  lakekit_error_free(error);
}

struct __attribute__((packed)) wire {
  bool on;
  int8_t i8;
  int16_t i16;
  int32_t i32;
  int64_t i64;
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float real;
  bool has_wide;
  double wide;
  char name[4];
  uint8_t address[3];
  int64_t at;
  int32_t day;
  int16_t axes[3];
  char labels[2][3];
};
static const struct lakekit_field wire_fields[] = {
    LAKEKIT_FIELD(struct wire, on, LAKEKIT_BOOL),
    LAKEKIT_FIELD(struct wire, i8, LAKEKIT_INT8),
    LAKEKIT_FIELD(struct wire, i16, LAKEKIT_INT16),
    LAKEKIT_FIELD(struct wire, i32, LAKEKIT_INT32),
    LAKEKIT_FIELD(struct wire, i64, LAKEKIT_INT64),
    LAKEKIT_FIELD(struct wire, u8, LAKEKIT_UINT8),
    LAKEKIT_FIELD(struct wire, u16, LAKEKIT_UINT16),
    LAKEKIT_FIELD(struct wire, u32, LAKEKIT_UINT32),
    LAKEKIT_FIELD(struct wire, u64, LAKEKIT_UINT64),
    LAKEKIT_FIELD(struct wire, real, LAKEKIT_FLOAT),
    LAKEKIT_OPTIONAL_FIELD(struct wire, wide, LAKEKIT_DOUBLE, has_wide),
    LAKEKIT_FIELD(struct wire, name, LAKEKIT_TEXT),
    LAKEKIT_FIELD(struct wire, address, LAKEKIT_BYTES),
    LAKEKIT_FIELD(struct wire, at, LAKEKIT_TIMESTAMP),
    LAKEKIT_FIELD(struct wire, day, LAKEKIT_DATE),
    LAKEKIT_ARRAY_FIELD(struct wire, axes, LAKEKIT_INT16),
    LAKEKIT_ARRAY_FIELD(struct wire, labels, LAKEKIT_TEXT),
};
static const struct lakekit_layout wire_layout = LAKEKIT_LAYOUT(struct wire, wire_fields);

/* The first firmware knows only `id`. */
struct row {
  int32_t id;
  int16_t rssi;
  bool has_rssi;
};
static const struct lakekit_field row_fields[] = {
    LAKEKIT_FIELD(struct row, id, LAKEKIT_INT32),
    LAKEKIT_OPTIONAL_FIELD(struct row, rssi, LAKEKIT_INT16, has_rssi),
};
static const struct lakekit_layout old_layout = {row_fields, 1, sizeof(struct row)};
static const struct lakekit_layout new_layout = LAKEKIT_LAYOUT(struct row, row_fields);

static lakekit_error* try_read(const char* path, const struct lakekit_layout* layout, const char* const* options,
                               void* rows, size_t capacity, size_t* count) {
  lakekit_table* table = NULL;
  lakekit_reader* reader = NULL;
  MUST(lakekit_open(path, NULL, &table));
  lakekit_error* error = lakekit_reader_open(table, layout, options, &reader);
  lakekit_close(table);
  if (!error) error = lakekit_read(reader, rows, capacity, count);
  if (error && reader) FAILS(lakekit_read(reader, rows, capacity, count), lakekit_error_code(error), "");
  lakekit_reader_close(reader);
  return error;
}

static size_t count_rows(const char* path, const char* const* options) {
  struct row rows[100];
  size_t count = 0;
  MUST(try_read(path, &old_layout, options, rows, 100, &count));
  return count;
}

/* Makes `commits` commits of one row each. */
static void log_rows(const char* const* options, int commits) {
  lakekit_appender* appender = NULL;
  MUST(lakekit_appender_open("t", &old_layout, options, NULL, &appender));
  for (struct row row = {0}; row.id < commits; ++row.id) {
    MUST(lakekit_append(appender, &row, 1));
    MUST(lakekit_flush(appender));
  }
  lakekit_appender_close(appender);
}

static void print_event(void* kinds_seen, const struct lakekit_health_event* event) {
  *(unsigned*)kinds_seen |= 1u << event->kind;
  printf("%s %llu %s\n", event->kind_name, (unsigned long long)event->rows, event->message);
}

static void every_type(void) {
  const struct wire given[2] = {
      {true,
       INT8_MIN,
       INT16_MIN,
       INT32_MIN,
       INT64_MIN,
       UINT8_MAX,
       UINT16_MAX,
       UINT32_MAX,
       UINT64_MAX,
       1.5f,
       true,
       -2.25,
       {'f', 'u', 'l', 'l'},
       {0, 1, 255},
       1706688900000001,
       19753,
       {1, -2, 3},
       {"a", {'x', 'y', 'z'}}},
      {0},
  };
  lakekit_appender* appender = NULL;
  MUST(lakekit_appender_open("t", &wire_layout, NULL, NULL, &appender));
  MUST(lakekit_append(appender, given, 2));
  for (int flushed = 0; flushed < 2; ++flushed) {
    struct wire found[3];
    size_t count = 0;
    memset(found, 0xff, sizeof found);
    MUST(try_read("t", &wire_layout, flushed ? NULL : OPTIONS("journal=true"), found, 3, &count));
    CHECK(count == 2 && memcmp(found, given, sizeof given) == 0);
    MUST(lakekit_flush(appender));
  }
  lakekit_appender_close(appender);
}

static void many_rows(void) {
  enum { ROWS = 10000, AT_ONCE = 777 };
  static struct row rows[ROWS];
  for (int id = 0; id < ROWS; ++id) rows[id] = (struct row){id, (int16_t)-id, id % 3 != 0};
  lakekit_appender* appender = NULL;
  MUST(lakekit_appender_open("t", &new_layout, OPTIONS("background=true", "compression=snappy"), NULL, &appender));
  MUST(lakekit_append(appender, rows, ROWS));
  MUST(lakekit_append(appender, NULL, 0));
  MUST(lakekit_flush(appender));
  lakekit_appender_close(appender);

  lakekit_table* table = NULL;
  lakekit_reader* reader = NULL;
  MUST(lakekit_open("t", OPTIONS("memory-limit=16MiB"), &table));
  MUST(lakekit_reader_open(table, &new_layout, OPTIONS("where=id >= 5"), &reader));
  int next = 5;
  for (size_t count = 1; count != 0;) {
    MUST(lakekit_read(reader, rows, AT_ONCE, &count));
    for (const struct row* row = rows; row < rows + count; ++row, ++next) {
      CHECK(row->id == next && row->has_rssi == (next % 3 != 0) && row->rssi == (row->has_rssi ? -next : 0));
    }
  }
  CHECK(next == ROWS);
  lakekit_reader_close(reader);
  lakekit_close(table);
}

static void firmware_update(void) {
  const struct row given[] = {{1, 0, false}, {2, -70, true}, {3, 0, false}};
  lakekit_appender* appender = NULL;
  MUST(lakekit_appender_open("t", &old_layout, NULL, NULL, &appender));
  MUST(lakekit_append(appender, &given[0], 1));
  lakekit_appender_close(appender);
  CHECK(count_rows("t", NULL) == 0 && count_rows("t", OPTIONS("journal=true")) == 1);

  FAILS(lakekit_appender_open("t", &new_layout, NULL, NULL, &appender), LAKEKIT_INVALID_ARGUMENT, "rssi");
  MUST(lakekit_appender_open("t", &new_layout, OPTIONS("update-table=true", "max-size=1GB"), NULL, &appender));
  MUST(lakekit_append(appender, &given[1], 1));
  lakekit_appender_close(appender);
  MUST(lakekit_appender_open("t", &old_layout, OPTIONS("update-table=true", "flush-after=0s"), NULL, &appender));
  MUST(lakekit_append(appender, &given[2], 1));
  lakekit_flush_if_due(appender);
  lakekit_appender_close(appender);
  CHECK(count_rows("t", NULL) == 3 && count_rows("t", OPTIONS("where=id = 2 AND rssi = -70")) == 1);
}

static lakekit_error* open_with(struct lakekit_field field) {
  const struct lakekit_field fields[] = {row_fields[0], field};
  const struct lakekit_layout layout = {fields, 2, 16};
  lakekit_appender* appender = NULL;
  return lakekit_appender_open("never", &layout, NULL, NULL, &appender);
}

static void wrong_layouts(void) {
  const int wrong = LAKEKIT_INVALID_ARGUMENT;
  FAILS(open_with((struct lakekit_field){"x", 0, 4, 4, 0, 0, 0}), wrong, "member 'x': 0 is not a lakekit_type");
  FAILS(open_with((struct lakekit_field){"x", LAKEKIT_DATE + 1, 4, 4, 0, 0, 0}), wrong, "not a lakekit_type");
  FAILS(open_with((struct lakekit_field){"x", LAKEKIT_INT32, 4, 8, 0, 0, 0}), wrong, "8 bytes, and its type int has 4");
  FAILS(open_with((struct lakekit_field){"x", LAKEKIT_INT32, 13, 4, 0, 0, 0}), wrong, "no part of a struct of 16");
  FAILS(open_with((struct lakekit_field){"x", LAKEKIT_TEXT, 4, SIZE_MAX, 0, 0, 0}), wrong, "no part of a struct");
  FAILS(open_with((struct lakekit_field){"x", LAKEKIT_TEXT, 4, 8, 3, 0, 0}), wrong, "not an array of 3");
  FAILS(open_with((struct lakekit_field){"x", LAKEKIT_INT32, 4, 4, 0, 1, 16}), wrong, "its flag");
  FAILS(open_with((struct lakekit_field){"x", LAKEKIT_INT32, 4, 4, 0, 1, 7}), wrong, "its flag");
  FAILS(open_with((struct lakekit_field){NULL, LAKEKIT_INT32, 4, 4, 0, 0, 0}), wrong, "field 2 of the layout");
  FAILS(open_with((struct lakekit_field){"ID", LAKEKIT_INT32, 4, 4, 0, 0, 0}), wrong, "ID");
  lakekit_appender* appender = NULL;
  FAILS(lakekit_appender_open("never", NULL, NULL, NULL, &appender), wrong, "at least one field");
  FAILS(lakekit_appender_open("never", &old_layout, OPTIONS("max-sise=1GB"), NULL, &appender), wrong, "max-size");
  FAILS(lakekit_append(NULL, "", 1), wrong, "NULL");
  FAILS(lakekit_flush(NULL), wrong, "NULL");
  FAILS(lakekit_run_due(NULL), wrong, "NULL");
}

static lakekit_error* read_one(struct lakekit_field field) {
  const struct lakekit_layout layout = {&field, 1, 16};
  char rows[2][16];
  size_t count = 0;
  return try_read("t", &layout, NULL, rows, 2, &count);
}

static void values_that_do_not_fit(void) {
  every_type();
  const int misfit = LAKEKIT_INVALID_DATA;
  FAILS(read_one((struct lakekit_field){"name", LAKEKIT_TEXT, 0, 3, 0, 0, 0}), misfit, "column 'name': a value of 4");
  FAILS(read_one((struct lakekit_field){"address", LAKEKIT_BYTES, 0, 4, 0, 0, 0}), misfit, "a value of 3 bytes");
  FAILS(read_one((struct lakekit_field){"axes", LAKEKIT_INT16, 0, 4, 2, 0, 0}), misfit, "a list of 3");
  FAILS(read_one((struct lakekit_field){"u8", LAKEKIT_INT8, 0, 1, 0, 0, 0}), misfit, "255 does not fit");
  FAILS(read_one((struct lakekit_field){"wide", LAKEKIT_DOUBLE, 0, 8, 0, 0, 0}), misfit, "LAKEKIT_OPTIONAL_FIELD");
  FAILS(read_one((struct lakekit_field){"none", LAKEKIT_INT8, 0, 1, 0, 0, 0}), LAKEKIT_INVALID_ARGUMENT, "none");
  MUST(read_one((struct lakekit_field){"none", LAKEKIT_INT8, 0, 1, 0, 1, 1}));

  struct wire garbled = {.name = "\xff"};
  lakekit_appender* appender = NULL;
  MUST(lakekit_appender_open("t", &wire_layout, NULL, NULL, &appender));
  FAILS(lakekit_append(appender, &garbled, 1), misfit, "UTF-8");
  garbled.name[0] = 'a';
  MUST(lakekit_append(appender, &garbled, 1));
  MUST(lakekit_flush(appender));
  lakekit_appender_close(appender);
}

static void upkeep_and_sync(void) {
  log_rows(OPTIONS("max-age=30d", "property=lakekit.upkep=true", "durability=none"), 20);
  unsigned kinds_seen = 0;
  const struct lakekit_health health = {print_event, &kinds_seen};
  MUST(lakekit_upkeep("t", NULL, &health));
  CHECK(kinds_seen == 0);
  for (int run = 0; run < 2; ++run) MUST(lakekit_sync("t", "lake", OPTIONS("name=roof"), NULL));
  CHECK(count_rows("lake", NULL) == 20);
  FAILS(lakekit_sync("missing", "lake", NULL, NULL), LAKEKIT_NOT_FOUND, "missing");

  lakekit_caretaker* caretaker = NULL;
  MUST(lakekit_caretaker_open("t", OPTIONS("ship-to=lake", "name=roof", "ship-every=1h"), &health, &caretaker));
  log_rows(NULL, 1);
  MUST(lakekit_run_due(caretaker));
  log_rows(NULL, 1);
  MUST(lakekit_ship_now(caretaker));
  lakekit_caretaker_close(caretaker);
  CHECK(count_rows("lake", NULL) == 22 && kinds_seen == 1u << LAKEKIT_UNKNOWN_PROPERTY);
}

static void expired_rows(void) {
  lakekit_appender* appender = NULL;
  MUST(lakekit_appender_open("t", &wire_layout,
                             OPTIONS("max-age=1d", "age-column=at", "property=lakekit.upkeep.maxClockStep=30d"), NULL,
                             &appender));
  const struct wire old = {.at = ((int64_t)time(NULL) - 2 * 86400) * 1000000};
  MUST(lakekit_append(appender, &old, 1));
  MUST(lakekit_flush(appender));
  lakekit_appender_close(appender);
  unsigned kinds_seen = 0;
  const struct lakekit_health health = {print_event, &kinds_seen};
  MUST(lakekit_upkeep("t", NULL, &health));
}

static void three_commits(void) {
  log_rows(NULL, 3);
}

/* After `three_commits`, and the loss of one file. */
static void repair(void) {
  unsigned kinds_seen = 0;
  const struct lakekit_health health = {print_event, &kinds_seen};
  uint64_t lost = 0;
  MUST(lakekit_repair("t", OPTIONS("dry-run=true"), NULL, NULL));
  MUST(lakekit_repair("t", NULL, &health, &lost));
  CHECK(lost == 1 && kinds_seen == 1u << LAKEKIT_DAMAGE && count_rows("t", NULL) == 2);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {
      {"every_type", every_type},
      {"many_rows", many_rows},
      {"firmware_update", firmware_update},
      {"wrong_layouts", wrong_layouts},
      {"values_that_do_not_fit", values_that_do_not_fit},
      {"upkeep_and_sync", upkeep_and_sync},
      {"expired_rows", expired_rows},
      {"three_commits", three_commits},
      {"repair", repair},
  };
  for (size_t index = 0; argc == 2 && index < sizeof scenarios / sizeof scenarios[0]; ++index) {
    if (strcmp(argv[1], scenarios[index].name) != 0) continue;
    scenarios[index].run();
    return 0;
  }
  return 2;
}
