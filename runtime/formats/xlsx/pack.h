/* Packs libxlsxwriter's sheets into an archive. It stands in for workbook_close, which on a failure
 * prints a message and leaves files open. */
#ifndef LIMPA_FORMATS_XLSX_PACK_H
#define LIMPA_FORMATS_XLSX_PACK_H

#include "base/files.h"

struct lxw_workbook;

/* The workbook has a sheet, and is not freed. */
Status pack_workbook(struct lxw_workbook *workbook, TempFile *archive, Error *error);

/* For when the library could not make a file of its own: the cause is in errno. */
Status pack_refuse_temporary(Error *error);

/* Closes the sheets' temporary files that are still open, whether or not it has been packed. */
void pack_close_sheets(struct lxw_workbook *workbook);

#endif
