/* Counts the rows that match a filter, through the C API.
 *   count_rows TABLE 'where=celsius > 30' */

#include <lakekit/lakekit.h>
#include <stdio.h>

static int print_count(struct ArrowArrayStream* rows) {
  long long count = 0;
  struct ArrowArray batch;
  while (rows->get_next(rows, &batch) == 0) {
    if (!batch.release) {
      printf("%lld\n", count);
      return 0;
    }
    count += batch.length;
    batch.release(&batch);
  }
  fprintf(stderr, "%s\n", rows->get_last_error(rows));
  return 1;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  lakekit_table* table = NULL;
  struct ArrowArrayStream rows;
  lakekit_error* error = lakekit_open(argv[1], NULL, &table);
  if (!error) error = lakekit_scan(table, (const char* const*)argv + 2, &rows);
  lakekit_close(table);
  if (error) {
    fprintf(stderr, "%s\n", lakekit_error_message(error));
    lakekit_error_free(error);
    return 1;
  }
  const int code = print_count(&rows);
  rows.release(&rows);
  return code;
}
