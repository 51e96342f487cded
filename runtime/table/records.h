/* Rows held as regular delimited text, and the vector scanner that finds their fields.
 *
 * Text is regular when every row has the same number of fields and ends in LF or CRLF, and a quote
 * appears only around a whole field or doubled inside one. It is how rows are read from a file,
 * and also how they are stored and keyed, so untouched rows move by memcpy all the way. */
#ifndef LIMPA_TABLE_RECORDS_H
#define LIMPA_TABLE_RECORDS_H

#include "base/arena.h"
#include "base/status.h"
#include "table/cell.h"

typedef struct Marks {
  char separator;
  char quote; /* for none, a byte that the text lacks */
} Marks;

#define STANDARD_MARKS ((Marks){',', '"'})

typedef struct Records {
  const char *bytes; /* padded */
  /* Field f of row r starts at starts[r * width + f], and ends one byte before the next start.
   * So there are count * width + 1 of them, and the last is the size of the rows. */
  uint32_t *starts;
  const uint8_t *types; /* a CellType for each field, or NULL if all are untyped */
  uint32_t count, width;
  Marks marks;
  bool has_quotes;
  bool has_needless_quotes; /* so the text is not what the encoder would write */
  bool has_crlf;
  bool has_inner_line_ends; /* LFs inside quotes */
  /* If it is given, a scan marks those LFs here: a bit for each byte from where it began, and for
   * up to SCAN_SLACK more. The bits past the last row that it found mean nothing. */
  uint64_t *inner_line_ends;
} Records;

typedef enum ScanStop {
  SCAN_END,      /* all that is left is an unfinished row, or nothing */
  SCAN_FULL,     /* `starts` has no room for the next row */
  SCAN_IRREGULAR /* the next row is not regular */
} ScanStop;

/* The scanner overshoots: `starts` needs this many entries beyond those that are to be found. */
enum { SCAN_SLACK = 1200 };

/* Finds more rows in records->bytes, from the end of those that it has (starts[0] says where the
 * first begins) to offset `size`. `capacity` is the length of `starts`. It looks little further
 * than the row that stops it, so the caller can mend that row, or make room, and call again. */
ScanStop records_scan(Records *records, uint32_t size, size_t capacity);

/* The cells of one field, for the given rows, or for the first `count` if `rows` is NULL. Text is
 * copied to `scratch` only to undouble quotes. NULL when out of memory. */
Cell *records_cells(const Records *records, uint32_t field, const uint32_t *rows, uint32_t count,
                    Arena *scratch);

/* The text of `fields` neighbouring fields as it stands, without the separator or line end. */
static inline Slice records_span(const Records *records, uint32_t row, uint32_t field,
                                 uint32_t fields) {
  const uint32_t *starts = records->starts + (size_t)row * records->width + field;
  Slice span = {records->bytes + starts[0], starts[fields] - starts[0] - 1};
  if (records->has_crlf && span.size > 0 && span.bytes[span.size - 1] == '\r')
    span.size--;
  return span;
}

#endif
