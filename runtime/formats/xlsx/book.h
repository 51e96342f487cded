/* A workbook that libxlsxwriter is making. Its rows go to temporary files, and the finished archive
 * from one of those to an Output. One thread at a time may use it. */
#ifndef LIMPA_FORMATS_XLSX_BOOK_H
#define LIMPA_FORMATS_XLSX_BOOK_H

#include "base/output.h"
#include "kernels/typing.h"

typedef struct Book Book;

/* Free it even on failure. It takes the output, and frees that. */
Status book_create(Host *host, Output *output, Book **made, Error *error);

/* Freeing NULL does nothing. */
void book_free(Book *book);

/* Starts a sheet, with a frozen header. `widths` are in characters. */
Status book_add_sheet(Book *book, const char *name, const uint32_t *widths, uint32_t count,
                      Error *error);

/* Cells come row by row, and count from 0. Between these two, numbers are printed with a point
 * whatever the thread's locale. The second reports a full disk. */
void book_enter(Book *book);
Status book_leave(Book *book, Error *error);

/* `text` is that of a string. Gives ERR_DATA, with no message, if it is too long for a cell. */
Status book_put(Book *book, uint32_t row, uint32_t column, TypedValue value, Slice text);

Status book_finish(Book *book, Error *error);
Status book_commit(Book *book, Error *error);

#endif
