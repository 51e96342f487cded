/* How a workbook spells its values and places, after ECMA-376 Part 1. */
#ifndef LIMPA_FORMATS_XLSX_STORED_VALUES_H
#define LIMPA_FORMATS_XLSX_STORED_VALUES_H

#include "base/buffer.h"
#include "table/cell_value.h"
#include "values/date_code.h"

enum { SHEET_ROWS = 1048576, SHEET_COLUMNS = 16384 };

/* What a number is, by the format that shows it. */
typedef enum Showing {
  SHOWS_NUMBER,
  SHOWS_DATE,
  SHOWS_TIME,
  SHOWS_TIMESTAMP,
  SHOWS_DURATION
} Showing;

Showing showing_of_builtin(uint32_t id);
Showing showing_of_format(const char *code);

/* Writes the text of a stored number, and gives its type; CELL_NULL if it is no number. `stored` is
 * padded, and `to` has stored.size + MOMENT_TEXT_SIZE bytes. */
CellType stored_number_print(Slice stored, Showing showing, bool from_1904, char *to, size_t *size);

/* Turns each `_x000D_` and its like into its character, in place, and gives the new size. */
size_t stored_text_decode(char *text, size_t size);

/* The reverse, into an emptied buffer and with a NUL after it, for what libxlsxwriter would not
 * write safely by itself. */
Status stored_text_encode(Slice text, Buffer *into);

/* Reads digits and nothing else. */
bool stored_count_parse(Slice text, uint32_t *count);

/* Reads a place such as `B7`, as a column from 0 and a row from 1. */
bool place_parse(const char *text, uint32_t *column, uint32_t *row);

typedef struct PlaceName {
  char text[16];
} PlaceName;

PlaceName place_name(uint32_t column, uint32_t row);

#endif
