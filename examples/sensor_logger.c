/* The C twin of sensor_logger.cpp: a gateway that logs 1,000 readings a second, shows the newest on a display, and
 * ships them all to a lake. Either program can carry on with the other's table.
 *   sensor_logger TABLE LAKE [SECONDS] */

#define _POSIX_C_SOURCE 200809L

#include <lakekit/lakekit.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct reading {
  int64_t at;
  char sensor[12];
  float celsius;
  bool answered;
};
static const struct lakekit_field reading_fields[] = {
    LAKEKIT_FIELD(struct reading, at, LAKEKIT_TIMESTAMP),
    LAKEKIT_FIELD(struct reading, sensor, LAKEKIT_TEXT),
    LAKEKIT_OPTIONAL_FIELD(struct reading, celsius, LAKEKIT_FLOAT, answered),
};
static const struct lakekit_layout reading_layout = LAKEKIT_LAYOUT(struct reading, reading_fields);

enum { TICKS_PER_SECOND = 10, SENSORS = 100, READ_AT_ONCE = 64 };
static atomic_bool stopping = false;

/* Stands in for the hardware. */
static void read_sensors(struct reading* readings) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  for (int index = 0; index < SENSORS; ++index) {
    readings[index].at = (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
    snprintf(readings[index].sensor, sizeof readings[index].sensor, "probe-%02d", index);
    readings[index].celsius = 20.0f + 10.0f * sinf((float)index);
    readings[index].answered = index != SENSORS - 1;
  }
}

/* Prints and frees an error. True if there was none. */
static bool succeeded(lakekit_error* error) {
  if (!error) return true;
  fprintf(stderr, "%s\n", lakekit_error_message(error));
  lakekit_error_free(error);
  return false;
}

static void report_health(void* context, const struct lakekit_health_event* event) {
  (void)context;
  fprintf(stderr, "%s: %s\n", event->kind_name, event->message);
}

/* What the display shows. Most of these rows are still in the journal. */
static lakekit_error* show_last_minute(lakekit_table* table) {
  const char* const options[] = {"journal=true", "where=at > now() - INTERVAL 1 MINUTE", NULL};
  lakekit_reader* reader = NULL;
  lakekit_error* error = lakekit_reader_open(table, &reading_layout, options, &reader);
  struct reading readings[READ_AT_ONCE];
  size_t total = 0;
  float hottest = -273.0f;
  for (size_t count = 1; !error && count != 0; total += count) {
    error = lakekit_read(reader, readings, READ_AT_ONCE, &count);
    for (size_t index = 0; index < count; ++index) {
      if (readings[index].answered) hottest = fmaxf(hottest, readings[index].celsius);
    }
  }
  lakekit_reader_close(reader);
  if (!error) printf("%zu readings in the last minute, up to %.1f C\n", total, hottest);
  fflush(stdout);
  return error;
}

static void* run_display(void* table) {
  for (; !stopping; sleep(1)) succeeded(show_last_minute(table));
  return NULL;
}

static void log_readings(lakekit_appender* appender, long seconds) {
  struct reading readings[SENSORS];
  struct timespec next;
  clock_gettime(CLOCK_MONOTONIC, &next);
  for (int64_t tick = 0; !stopping && (seconds == 0 || tick / TICKS_PER_SECOND < seconds); ++tick) {
    read_sensors(readings);
    succeeded(lakekit_append(appender, readings, SENSORS)); /* once this returns, the readings survive a pulled plug */
    next.tv_nsec += 1000000000 / TICKS_PER_SECOND;
    next.tv_sec += next.tv_nsec / 1000000000;
    next.tv_nsec %= 1000000000;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
  }
}

static bool run(lakekit_appender* appender, lakekit_caretaker* caretaker, lakekit_table* table, long seconds) {
  pthread_t display;
  if (pthread_create(&display, NULL, run_display, table) != 0) return false;
  log_readings(appender, seconds);
  stopping = true;
  pthread_join(display, NULL);
  /* An orderly shutdown only ships the last rows sooner. After a power cut, the next start finds them. */
  return succeeded(show_last_minute(table)) && succeeded(lakekit_flush(appender)) &&
         succeeded(lakekit_ship_now(caretaker));
}

static void stop(int signal_number) {
  (void)signal_number;
  stopping = true;
}

int main(int argc, char** argv) {
  char ship_to[1024];
  if (argc < 3 || snprintf(ship_to, sizeof ship_to, "ship-to=%s", argv[2]) >= (int)sizeof ship_to) {
    fputs("usage: sensor_logger TABLE LAKE [SECONDS]\n", stderr);
    return 2;
  }
  signal(SIGINT, stop);
  signal(SIGTERM, stop);

  /* With update-table, a new firmware may add members to the struct or change the policy. */
  const char* const logging[] = {
      "max-age=30d", "age-column=at", "max-size=200MiB", "when-full=drop", "update-table=true", "background=true",
      NULL};
  const char* const tending[] = {ship_to, "memory-limit=32MiB", "background=true", NULL};
  const char* const reading[] = {"memory-limit=32MiB", NULL};
  const struct lakekit_health health = {report_health, NULL};
  lakekit_appender* appender = NULL;
  lakekit_caretaker* caretaker = NULL;
  lakekit_table* table = NULL;
  const bool done = succeeded(lakekit_appender_open(argv[1], &reading_layout, logging, &health, &appender)) &&
                    succeeded(lakekit_caretaker_open(argv[1], tending, &health, &caretaker)) &&
                    succeeded(lakekit_open(argv[1], reading, &table)) &&
                    run(appender, caretaker, table, argc > 3 ? atol(argv[3]) : 0);
  lakekit_close(table);
  lakekit_caretaker_close(caretaker);
  lakekit_appender_close(appender);
  return done ? 0 : 1;
}
