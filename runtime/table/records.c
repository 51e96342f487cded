/* Decodes one field of regular text into cells. */
#include "table/records.h"

#include "table/quotes.h"

static Status unquote(Cell *cell, char quote, Arena *scratch) {
  const char *from = cell->bytes + 1, *end = cell->bytes + cell->size - 1;
  *cell = cell_make((Slice){from, (size_t)(end - from)}, cell->type);
  if (!memchr(from, quote, cell->size))
    return OK;
  char *to = arena_reserve(scratch, cell->size);
  if (!to)
    return ERR_MEMORY;
  size_t size = 0;
  while (from < end) {
    bool found;
    size_t run = copy_through(to + size, (Slice){from, (size_t)(end - from)}, quote, &found);
    size += run;
    from += run + found;
  }
  *cell = cell_make(arena_commit(scratch, size), cell->type);
  return OK;
}

/* Gives how many of the cells start with a quote. It is inlined for each of its uses, in which
 * `rows` may be a constant NULL and `has_quotes` a constant. */
static inline uint32_t slice_field(const Records *records, uint32_t field, const uint32_t *rows,
                                   uint32_t count, Cell *cells, bool has_quotes) {
  const char *bytes = records->bytes;
  const uint32_t *starts = records->starts + field;
  size_t width = records->width;
  char quote = records->marks.quote;
  uint32_t quoted = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t *start = starts + (rows ? rows[i] : i) * width;
    uint32_t from = start[0], size = start[1] - from - 1;
    quoted += has_quotes && bytes[from] == quote;
    cells[i] = (Cell){bytes + from, size, CELL_UNTYPED};
  }
  return quoted;
}

static void drop_carriage_returns(Cell *cells, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    cells[i].size -= cells[i].size > 0 && cells[i].bytes[cells[i].size - 1] == '\r';
}

Cell *records_cells(const Records *records, uint32_t field, const uint32_t *rows, uint32_t count,
                    Arena *scratch) {
  Cell *cells = ARENA_ARRAY(scratch, Cell, count);
  if (!cells)
    return NULL;
  uint32_t quoted = rows                  ? slice_field(records, field, rows, count, cells, true)
                    : records->has_quotes ? slice_field(records, field, NULL, count, cells, true)
                                          : slice_field(records, field, NULL, count, cells, false);
  if (records->has_crlf && field + 1 == records->width)
    drop_carriage_returns(cells, count);
  char quote = records->marks.quote;
  for (uint32_t i = 0; records->has_quotes && quoted > 0 && i < count; i++)
    if (cells[i].bytes[0] == quote && unquote(&cells[i], quote, scratch) != OK)
      return NULL;
  for (uint32_t i = 0; records->types && i < count; i++)
    cells[i].type = records->types[(size_t)(rows ? rows[i] : i) * records->width + field];
  return cells;
}
