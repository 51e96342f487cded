/* Parses one of the cutter's documents: some shared strings, or some rows. */
#ifndef LIMPA_FORMATS_XLSX_PARSE_H
#define LIMPA_FORMATS_XLSX_PARSE_H

#include "formats/xlsx/grid.h"
#include "formats/xlsx/workbook.h"

/* Rows count from 1 and columns from 0, and both ends belong to it. */
typedef struct Range {
  uint32_t first_row, last_row, first_column, last_column;
} Range;

typedef struct SheetContext {
  const Workbook *workbook;
  const SharedStrings *strings;
  const char *name; /* of the file and the sheet */
  Range range;      /* the parser keeps only these columns */
} SheetContext;

/* A thread's buffers, and what it found in its last document. */
typedef struct Piece {
  Buffer document;
  uint64_t lines_before;
  Buffer value;
  SharedStrings strings;
  Buffer rows;
  RowHead last; /* the last row, even if it had no value */
  uint32_t uncomputed, uncomputed_column, uncomputed_row; /* formulas with no value; the first */
} Piece;

Status parse_strings(Piece *piece, const Workbook *workbook, Error *error);
Status parse_rows(Piece *piece, const SheetContext *sheet, Error *error);

#endif
