/* Compares each form of the vector scanner with libcsv, on random text that is mostly regular. */
#include <csv.h>
#include <stdio.h>

#include "table/scan.h"

enum { TEXTS = 20000, MOST_BYTES = 4000, MOST_WIDTH = 6 };

typedef struct Text {
  char bytes[2 * MOST_BYTES + PADDING];
  uint32_t size, width;
  uint32_t rarity; /* of quotes and CRs */
  Marks marks;
} Text;

/* What libcsv makes of the rows before the first that is not regular. */
typedef struct Oracle {
  char values[2 * MOST_BYTES];
  uint32_t ends[2 * MOST_BYTES]; /* of each value, after a first entry of 0 */
  uint32_t fields, rows, size;
  int line_end; /* the byte that has just ended a row, or 0 */
} Oracle;

static uint32_t draw(uint64_t *state, uint32_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 33) % bound;
}

static void put(Text *text, char byte) {
  text->bytes[text->size++] = byte;
}

static void put_field(Text *text, uint64_t *state) {
  const char inner[] = {'a',  ' ',  '\xC3',           '7', text->marks.separator,
                        '\n', '\r', text->marks.quote};
  bool quoted = draw(state, text->rarity) == 0;
  if (quoted)
    put(text, text->marks.quote);
  for (uint32_t left = draw(state, draw(state, 20) ? 6 : 150); left > 0; left--) {
    put(text, inner[draw(state, quoted ? 8 : 4)]);
    if (text->bytes[text->size - 1] == text->marks.quote)
      put(text, text->marks.quote);
  }
  if (quoted)
    put(text, text->marks.quote);
}

static void make_text(Text *text, uint64_t *state) {
  text->size = 0;
  text->rarity = draw(state, 2) ? 3 : 200;
  text->width = 1 + draw(state, MOST_WIDTH);
  text->marks = draw(state, 2) ? STANDARD_MARKS : (Marks){'\t', '\''};
  for (uint32_t size = draw(state, MOST_BYTES); text->size < size; put(text, '\n')) {
    for (uint32_t field = 0; field < text->width; field++) {
      if (field > 0)
        put(text, text->marks.separator);
      put_field(text, state);
    }
    if (draw(state, text->rarity) == 0)
      put(text, '\r');
  }
  const char damage[] = {text->marks.quote, text->marks.separator, '\n', '\r', 'x'};
  if (text->size > 0 && draw(state, 2))
    text->bytes[draw(state, text->size)] = damage[draw(state, sizeof damage)];
  text->size -= draw(state, 4) == 0 ? draw(state, text->size + 1) : 0;
}

static void take_field(void *bytes, size_t size, void *context) {
  Oracle *oracle = context;
  uint32_t start = oracle->ends[oracle->fields];
  if (size > 0)
    memcpy(oracle->values + start, bytes, size);
  oracle->ends[++oracle->fields] = start + (uint32_t)size;
}

static void take_row(int line_end, void *context) {
  ((Oracle *)context)->line_end = line_end;
}

static int is_no_space(unsigned char byte) {
  (void)byte;
  return 0;
}

/* libcsv gives a blank line no field, and takes a lone CR for a line end. */
static void consult(Oracle *oracle, const Text *text) {
  struct csv_parser parser;
  csv_init(&parser, CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(&parser, (unsigned char)text->marks.separator);
  csv_set_quote(&parser, (unsigned char)text->marks.quote);
  csv_set_space_func(&parser, is_no_space);
  oracle->fields = oracle->rows = oracle->size = oracle->ends[0] = 0;
  for (uint32_t at = 0; at < text->size; at++) {
    oracle->line_end = 0;
    if (csv_parse(&parser, text->bytes + at, 1, take_field, take_row, oracle) < 1)
      break;
    if (oracle->line_end == 0)
      continue;
    if (oracle->fields == oracle->rows * text->width)
      take_field(NULL, 0, oracle);
    bool lone_return = oracle->line_end == '\r' && (++at == text->size || text->bytes[at] != '\n');
    if (lone_return || oracle->fields != (oracle->rows + 1) * text->width)
      break;
    oracle->rows++;
    oracle->size = at + 1;
  }
  csv_free(&parser);
}

static bool same_cells(const Records *records, const Oracle *oracle, Arena *scratch) {
  for (uint32_t field = 0; field < records->width; field++) {
    const Cell *cells = records_cells(records, field, NULL, records->count, scratch);
    for (uint32_t row = 0; row < records->count; row++) {
      const uint32_t *end = &oracle->ends[row * records->width + field];
      if (!cells ||
          !slice_equal(cell_text(cells[row]), (Slice){oracle->values + end[0], end[1] - end[0]}))
        return false;
    }
  }
  return true;
}

/* The scanner starts with little room, so that it also has to resume. */
static bool agrees(Scan scan, const Text *text, const Oracle *oracle, Arena *scratch) {
  uint32_t *starts = ARENA_ZEROED(scratch, uint32_t, 4 * MOST_BYTES + SCAN_SLACK);
  Records records = {
      .bytes = text->bytes, .starts = starts, .width = text->width, .marks = text->marks};
  for (size_t room = 16; scan(&records, text->size, room + SCAN_SLACK) == SCAN_FULL;)
    room += 500;
  return records.count == oracle->rows &&
         starts[(size_t)records.count * records.width] == oracle->size &&
         same_cells(&records, oracle, scratch);
}

int main(void) {
  static Text text;
  static Oracle oracle;
  Memory memory;
  memory_init(&memory);
  Arena scratch = arena_make(&memory);
  uint64_t state = 1, rows = 0;
  Scan forms[SCAN_FORMS];
  size_t form_count = scan_usable_forms(forms);
  int failures = 0;
  for (int i = 0; i < TEXTS; i++) {
    make_text(&text, &state);
    consult(&oracle, &text);
    rows += oracle.rows;
    arena_rewind(&scratch, (ArenaMark){0});
    for (size_t form = 0; form < form_count; form++)
      if (!agrees(forms[form], &text, &oracle, &scratch))
        failures += fprintf(stderr, "form %zu and libcsv differ on text %d\n", form, i) > 0;
  }
  arena_free(&scratch);
  return failures > 0 || rows < TEXTS;
}
