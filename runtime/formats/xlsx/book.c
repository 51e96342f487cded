#include "formats/xlsx/book.h"

#include <locale.h>
#include <xlsxwriter.h>

#include "base/library.h"
#include "formats/xlsx/archive.h"
#include "formats/xlsx/pack.h"
#include "formats/xlsx/stored_values.h"

/* clang-format off */
#define WRITER_FUNCTIONS(EACH) \
  EACH(workbook_new_opt) EACH(lxw_workbook_free) \
  EACH(workbook_add_worksheet) EACH(workbook_add_format) EACH(workbook_set_properties) \
  EACH(format_set_bold) EACH(format_set_num_format) EACH(worksheet_freeze_panes) \
  EACH(worksheet_set_column) EACH(worksheet_write_string) EACH(worksheet_write_number) \
  EACH(worksheet_write_boolean)
typedef struct Library { WRITER_FUNCTIONS(LIBRARY_POINTER) } Library;
/* clang-format on */

enum {
  MAX_CELL_UNITS = 32767,
  COPY_SIZE = 256 << 10,
  START_OF_1980 = 315532800 /* the date of every workbook, so that equal data gives equal bytes */
};

typedef enum Look { LOOK_HEADER, LOOK_DATE, LOOK_SECONDS, LOOK_MILLIS, LOOK_INTEGER, LOOKS } Look;

struct Book {
  Library call;
  Host *host;
  Output *output;
  TempFile archive;
  char archive_path[32];
  lxw_workbook *workbook;
  lxw_worksheet *sheet;
  unsigned sheet_count;
  lxw_format *looks[LOOKS];
  locale_t own_locale, callers_locale;
  Buffer text;
};

static Status add_looks(Book *book) {
  static const char *const codes[LOOKS] = {NULL, "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss",
                                           "yyyy-mm-dd hh:mm:ss.000", "0"};
  for (Look look = 0; look < LOOKS; look++) {
    if (!(book->looks[look] = book->call.workbook_add_format(book->workbook)))
      return ERR_MEMORY;
    if (codes[look])
      book->call.format_set_num_format(book->looks[look], codes[look]);
  }
  book->call.format_set_bold(book->looks[LOOK_HEADER]);
  return OK;
}

Status book_create(Host *host, Output *output, Book **made, Error *error) {
  Book *book = *made = memory_zeroed(&host->memory, sizeof *book);
  if (!book) {
    output_free(output);
    return ERR_MEMORY;
  }
  *book = (Book){.host = host, .output = output, .text = buffer_make(&host->memory)};
  TRY(library_load(LIMPA_LIBXLSXWRITER, WRITER_FUNCTIONS(LIBRARY_NAME), &book->call, error));
  TRY(temp_file_open(&book->archive, host, error));
  /* An Input takes only a path, and this file has no other. */
  (void)snprintf(book->archive_path, sizeof book->archive_path, "/dev/fd/%d",
                 (int)book->archive.file);
  lxw_workbook_options options = {.constant_memory = true,
                                  .tmpdir = *host->temp_directory ? host->temp_directory : NULL};
  book->own_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  book->workbook = book->call.workbook_new_opt(book->archive_path, &options);
  if (!book->own_locale || !book->workbook ||
      book->call.workbook_set_properties(book->workbook,
                                         &(lxw_doc_properties){.created = START_OF_1980}))
    return ERR_MEMORY;
  return add_looks(book);
}

void book_free(Book *book) {
  if (!book)
    return;
  if (book->workbook) {
    pack_close_sheets(book->workbook);
    book->call.lxw_workbook_free(book->workbook);
  }
  if (book->own_locale)
    freelocale(book->own_locale);
  temp_file_close(&book->archive);
  output_free(book->output);
  buffer_free(&book->text);
  memory_free(&book->host->memory, book);
}

static Status refuse_temporary(const Book *book, Error *error) {
  return FAIL(error, ERR_IO,
              "cannot write %s: its temporary files failed; make room, or set tempDirectory",
              output_name(book->output));
}

Status book_add_sheet(Book *book, const char *name, const uint32_t *widths, uint32_t count,
                      Error *error) {
  if (!(book->sheet = book->call.workbook_add_worksheet(book->workbook, name)))
    return pack_refuse_temporary(error);
  book->sheet_count++;
  book->call.worksheet_freeze_panes(book->sheet, 1, 0);
  for (uint32_t i = 0; i < count; i++)
    if (book->call.worksheet_set_column(book->sheet, (lxw_col_t)i, (lxw_col_t)i, widths[i], NULL))
      return ERR_MEMORY;
  return OK;
}

/* --- Cells --- */

void book_enter(Book *book) {
  book->callers_locale = uselocale(book->own_locale);
}

Status book_leave(Book *book, Error *error) {
  uselocale(book->callers_locale);
  return ferror(book->sheet->optimize_tmpfile) ? refuse_temporary(book, error) : OK;
}

static bool fits_cell(Slice text) {
  size_t units = 0; /* of UTF-16, which Excel counts */
  for (size_t i = 0; text.size > MAX_CELL_UNITS && i < text.size; i++)
    units += !is_continuation(text.bytes[i]) + ((uint8_t)text.bytes[i] >= 0xF0);
  return units <= MAX_CELL_UNITS;
}

static Status put_string(Book *book, uint32_t row, lxw_col_t column, Slice text) {
  if (!fits_cell(text))
    return ERR_DATA;
  TRY(stored_text_encode(text, &book->text));
  const char *string = text.size > 0 ? book->text.bytes : "?";
  lxw_error result = book->call.worksheet_write_string(book->sheet, row, column, string,
                                                       row == 0 ? book->looks[LOOK_HEADER] : NULL);
  if (!result && text.size == 0) /* the library would drop "", so its copy is emptied instead */
    *(char *)book->sheet->array[column]->u.string = '\0';
  return !result ? OK : result == LXW_ERROR_MAX_STRING_LENGTH_EXCEEDED ? ERR_DATA : ERR_MEMORY;
}

static Status put_number(Book *book, uint32_t row, lxw_col_t column, double number,
                         lxw_format *look) {
  return book->call.worksheet_write_number(book->sheet, row, column, number, look) ? ERR_MEMORY
                                                                                   : OK;
}

static Status put_moment(Book *book, uint32_t row, lxw_col_t column, Moment moment) {
  double seconds = (double)(moment.seconds + (int64_t)EXCEL_DAY_OF_1970 * SECONDS_PER_DAY);
  double serial = (seconds + (double)moment.nanos / NANOS_PER_SECOND) / SECONDS_PER_DAY;
  Look look = !moment.has_time ? LOOK_DATE : moment.nanos == 0 ? LOOK_SECONDS : LOOK_MILLIS;
  return put_number(book, row, column, serial, book->looks[look]);
}

Status book_put(Book *book, uint32_t row, uint32_t column, TypedValue value, Slice text) {
  switch (value.type) {
  case VALUE_NULL:
    return OK;
  case VALUE_INTEGER: /* Excel would show one of 12 digits as 1.23457E+11 */
    return put_number(book, row, column, (double)value.number.digits,
                      text.size > 11 ? book->looks[LOOK_INTEGER] : NULL);
  case VALUE_NUMBER:
    return put_number(book, row, column, number_to_double(value.number), NULL);
  case VALUE_MOMENT:
    return put_moment(book, row, column, value.moment);
  case VALUE_BOOLEAN:
    return book->call.worksheet_write_boolean(book->sheet, row, column, value.truth, NULL)
               ? ERR_MEMORY
               : OK;
  default:
    return put_string(book, row, column, text);
  }
}

/* --- The file --- */

static Status check_sheet_is_whole(Book *book, Archive *archive, unsigned number, Error *error) {
  static const char ending[] = "</worksheet>";
  char part[48];
  (void)snprintf(part, sizeof part, "xl/worksheets/sheet%u.xml", number);
  TRY(archive_open_part(archive, part, error));
  Buffer *text = &book->text;
  text->size = 0;
  for (bool ended = false; !ended;) {
    TRY(archive_read(archive, COPY_SIZE, text, &ended, error));
    size_t kept = min_size(text->size, 2 * sizeof ending);
    memmove(text->bytes, text->bytes + text->size - kept, kept);
    text->size = kept;
  }
  return memmem(text->bytes, text->size, ending, sizeof ending - 1) ? OK
                                                                    : refuse_temporary(book, error);
}

/* The library does not notice when the disk fills while it puts a sheet together. */
static Status check_whole(Book *book, Input *input, Error *error) {
  Archive *archive = NULL;
  Status status = archive_open(&book->host->memory, input, &archive, error);
  for (unsigned number = 1; status == OK && number <= book->sheet_count; number++)
    status = check_sheet_is_whole(book, archive, number, error);
  archive_free(archive);
  return status == ERR_DATA ? refuse_temporary(book, error) : status;
}

static Status deliver(Book *book, Input *input, Error *error) {
  TRY(check_whole(book, input, error));
  for (uint64_t offset = 0; offset < input_size(input); offset += COPY_SIZE) {
    book->text.size = 0;
    TRY(input_read_onto(input, offset, COPY_SIZE, &book->text, error));
    TRY(output_write(book->output, buffer_slice(&book->text), error));
  }
  return output_finish(book->output, error);
}

Status book_finish(Book *book, Error *error) {
  book_enter(book);
  Status status = pack_workbook(book->workbook, &book->archive, error);
  uselocale(book->callers_locale);
  TRY(status);
  Input *input = NULL;
  TRY(input_open(book->host, book->archive_path, &input, error));
  status = deliver(book, input, error);
  input_release(input);
  return status;
}

Status book_commit(Book *book, Error *error) {
  return output_commit(book->output, error);
}
