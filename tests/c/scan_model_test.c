/* The scanner against text whose fields are known because the test laid them out. It needs no
 * library, so it also runs cross-compiled, on other processors' vectors. */
#include <stdio.h>

#include "table/scan.h"

enum { TABLES = 3000, MOST_ROWS = 40, MOST_WIDTH = 12, LONGEST_FIELD = 90 };
enum { MOST_FIELDS = MOST_ROWS * MOST_WIDTH };

typedef struct Model {
  uint64_t seed;
  char text[(MOST_FIELDS + 2) * (2 * LONGEST_FIELD + 4) + 2 * PADDING];
  uint32_t size, rows, width;
  uint32_t starts[MOST_FIELDS + 1];
  ScanStop stop;
} Model;

static uint32_t below(Model *model, uint32_t limit) {
  model->seed = model->seed * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(model->seed >> 33) % limit;
}

static void put(Model *model, const char *text) {
  memcpy(model->text + model->size, text, strlen(text));
  model->size += (uint32_t)strlen(text);
}

static void put_field(Model *model) {
  static const char *const pieces[] = {"a", "7", " ", "\xC3\xA9", ",", "\n", "\"\""};
  bool quoted = below(model, 4) == 0;
  put(model, quoted ? "\"" : "");
  for (uint32_t left = below(model, below(model, 8) ? 6 : LONGEST_FIELD); left > 0; left--)
    put(model, pieces[below(model, quoted ? 7 : 4)]);
  put(model, quoted ? "\"" : "");
}

/* After the regular rows comes nothing, an unfinished row, or one of two irregular ones. */
static void put_ending(Model *model) {
  static const char *const endings[] = {"", "\"open", "x,", "5\" nail"};
  uint32_t ending = below(model, 4);
  put(model, endings[ending]);
  model->stop = ending < 2 ? SCAN_END : SCAN_IRREGULAR;
  for (uint32_t field = 1; model->stop == SCAN_IRREGULAR && field <= model->width; field++)
    put(model, field < model->width ? "," : "\n");
}

static void lay_out(Model *model) {
  model->size = 0;
  model->rows = below(model, MOST_ROWS + 1);
  model->width = 2 + below(model, MOST_WIDTH - 1);
  const char *line_end = below(model, 3) ? "\n" : "\r\n";
  for (uint32_t field = 1; field <= model->rows * model->width; field++) {
    put_field(model);
    put(model, field % model->width ? "," : line_end);
    model->starts[field] = model->size;
  }
  put_ending(model);
}

static bool agrees(const Model *model, ScanStop (*scan)(Records *, uint32_t, size_t)) {
  uint32_t starts[MOST_FIELDS + 2 * MOST_WIDTH + 2 * SCAN_SLACK] = {0};
  Records records = {model->text, starts, .width = model->width, .marks = STANDARD_MARKS};
  size_t found = ((size_t)model->rows * model->width + 1) * sizeof *starts;
  return scan(&records, model->size, COUNT_OF(starts)) == model->stop &&
         records.count == model->rows && memcmp(starts, model->starts, found) == 0;
}

int main(void) {
  static Model model;
  for (int table = 0; table < TABLES; table++) {
    lay_out(&model);
    if (!agrees(&model, records_scan) || !agrees(&model, records_scan_portable)) {
      printf("table %d:\n%.*s\n", table, (int)model.size, model.text);
      return 1;
    }
  }
  return 0;
}
