/* The sink that writes delimited text, such that the reader gives the same cells back. */
#include "engine/reading.h"
#include "formats/csv/detect.h"
#include "formats/csv/reader.h"
#include "table/encode.h"

typedef struct Writer {
  TextSink sink;
  Style style;
  bool for_spreadsheet;
  const Option *null_value; /* NULL to leave missing cells as they are */
  /* Rows of bare separators wait here until it is known whether they are the last. */
  Buffer bare_rows;
  Origin first_bare_row;
} Writer;

static const Schema *schema_of(const Step *step) {
  return &step->node->inputs[0]->schema;
}

static Status plan(Node *node, Error *error) {
  Columns all;
  Node *input = node->inputs[0];
  node_clear_fields(node);
  if (!option_has(&node->options, "nullValue"))
    return OK;
  TRY(node_all_columns(node, input, &all));
  return node_settle(input, all, error);
}

/* --- Cells --- */

static bool is_formula(Slice text) {
  Digits digits;
  if (text.size == 0 || is_digit(text.bytes[0]) || is_ascii_letter(text.bytes[0]))
    return false;
  Slice trimmed = text_trim(text);
  if (trimmed.size == 0 || slice_equal(trimmed, SLICE("-")))
    return false;
  bool begins_so = memchr("=+-@", trimmed.bytes[0], 4) || memchr("\t\r", text.bytes[0], 2);
  return begins_so && !digits_parse(text, MARK_POINT, &digits) &&
         !digits_parse(text, MARK_COMMA, &digits);
}

static Status disarm(Cell *cell, Arena *arena) {
  char *room = arena_reserve(arena, cell->size + 1);
  if (!room)
    return ERR_MEMORY;
  room[0] = '\'';
  memcpy(room + 1, cell->bytes, cell->size);
  *cell = cell_make(arena_commit(arena, cell->size + 1), CELL_STRING);
  return OK;
}

/* `spelling` is NULL for the header. */
static Status respell_column(const Writer *writer, Batch *batch, uint32_t column,
                             const Spelling *spelling) {
  Cell *cells = batch_copy_cells(batch, column);
  bool changed = false;
  if (!cells)
    return ERR_MEMORY;
  for (Cell *cell = cells; cell < cells + batch->count; cell++) {
    const char *before = cell->bytes;
    if (writer->null_value && spelling && cell_is_missing(spelling, *cell))
      *cell = cell_make(writer->null_value->text, CELL_STRING);
    if (writer->for_spreadsheet && is_formula(cell_text(*cell)))
      TRY(disarm(cell, batch->scratch));
    changed |= cell->bytes != before;
  }
  return changed ? batch_set_cells(batch, column, cells) : OK;
}

/* Finds the first cell, by rows, that cannot do without quotes. `*row` is the count if none. */
static Status find_unwritable(Batch *batch, const Style *style, uint32_t *row, uint32_t *column) {
  *row = batch->count;
  for (uint32_t i = 0; style->quote == '\n' && i < batch->width; i++) {
    const Cell *cells = batch_cells(batch, i);
    if (!cells)
      return ERR_MEMORY;
    for (uint32_t each = 0; each < *row; each++) {
      if (needs_quotes(cell_text(cells[each]), style)) {
        *row = each;
        *column = i;
      }
    }
  }
  return OK;
}

#define NEEDS_QUOTES                                                                               \
  "holds the separator or a line end, so it would not read back without quotes; choose another "   \
  "fieldSeparator, or a fieldDelimiter"

/* --- Rows that the reader would skip --- */

/* Writes bare rows with their first cells in quotes. */
static Status quote_bare_rows(const Style *style, Slice rows, Buffer *out) {
  while (rows.size > 0) {
    size_t size = line_size(rows) + style->line_end.size, cell = 0;
    while (rows.bytes[cell] != style->separator.bytes[0] && !is_line_end(rows.bytes[cell]))
      cell++;
    TRY(buffer_append(out, &style->quote, 1));
    TRY(buffer_append(out, rows.bytes, cell));
    TRY(buffer_append(out, &style->quote, 1));
    TRY(buffer_append(out, rows.bytes + cell, size - cell));
    rows = slice_after(rows, size);
  }
  return OK;
}

static Status refuse_bare_row(Step *step, Origin origin, Error *error) {
  error->message[0] = '\0';
  sources_describe(&step->node->session->sources, origin, error);
  error_append(error, ": this row has no values, so it would not read back without quotes; set "
                      "nullValue, or a fieldDelimiter");
  return ERR_DATA;
}

/* Where the bare rows at the end of encoded text begin, and how many they are. A quoted cell ends
 * in a quote, so no line inside one is reached. */
static size_t find_bare_tail(const Style *style, Slice text, uint32_t *rows) {
  size_t end = text.size;
  for (*rows = 0; end > 0; ++*rows) {
    size_t start = end - style->line_end.size;
    while (start > 0 && !is_line_end(text.bytes[start - 1]))
      start--;
    if (!is_bare_line((Slice){text.bytes + start, end - style->line_end.size - start},
                      style->separator))
      break;
    end = start;
  }
  return end;
}

static Status write_in_turn(Task *task, const Batch *batch, Slice text) {
  Writer *writer = task->step->state;
  Buffer *waiting = &writer->bare_rows;
  uint32_t bare_rows = 0;
  size_t filled = find_bare_tail(&writer->style, text, &bare_rows);
  TRY(turn_take(task, &writer->sink.turn));
  if (filled > 0) {
    TRY(output_write(writer->sink.output, buffer_slice(waiting), task->error));
    waiting->size = 0;
  }
  if (bare_rows > 0 && waiting->size == 0)
    writer->first_bare_row = batch->origins[batch->count - bare_rows];
  if (bare_rows > 0)
    TRY(buffer_append_slice(waiting, slice_after(text, filled)));
  return text_sink_write(task, (Slice){text.bytes, filled});
}

/* With one column, or with spaces between them, a row with no values is a blank line. */
static Status encode_guarding_blanks(Task *task, Batch *batch, Buffer *out) {
  const Style *style = &((Writer *)task->step->state)->style;
  size_t *ends = ARENA_ARRAY(task->scratch, size_t, batch->count);
  task->room->size = 0;
  if (!ends)
    return ERR_MEMORY;
  TRY(encode_rows(batch, style, task->room, ends));
  for (size_t row = 0, start = 0; row < batch->count; start = ends[row++]) {
    Slice line = {task->room->bytes + start, ends[row] - start};
    if (without_padding((Slice){line.bytes, line.size - style->line_end.size}).size > 0)
      TRY(buffer_append_slice(out, line));
    else if (style->quote == '\n')
      return refuse_bare_row(task->step, batch->origins[row], task->error);
    else
      TRY(quote_bare_rows(style, line, out));
  }
  return OK;
}

static Status write_rows(Task *task, Batch *batch) {
  const Writer *writer = task->step->state;
  const Style *style = &writer->style;
  const Field *fields = schema_of(task->step)->fields;
  uint32_t row = 0, column = 0;
  for (uint32_t i = 0; (writer->null_value || writer->for_spreadsheet) && i < batch->width; i++)
    TRY(respell_column(writer, batch, i, &fields[i].traits->spelling));
  TRY(find_unwritable(batch, style, &row, &column));
  if (row < batch->count)
    return task_fail_cell(task, batch->origins[row], fields[column].name,
                          batch_cells(batch, column)[row], NEEDS_QUOTES);
  Buffer *out = text_sink_buffer(task);
  bool may_be_blank = batch->width == 1 || style->separator.bytes[0] == ' ';
  TRY(may_be_blank ? encode_guarding_blanks(task, batch, out)
                   : encode_rows(batch, style, out, NULL));
  return write_in_turn(task, batch, buffer_slice(out));
}

static Status finish(Step *step, Error *error) {
  Writer *writer = step->state;
  Buffer *out = &writer->sink.pieces[0];
  if (writer->bare_rows.size > 0 && writer->style.quote == '\n')
    return refuse_bare_row(step, writer->first_bare_row, error);
  out->size = 0;
  TRY(quote_bare_rows(&writer->style, buffer_slice(&writer->bare_rows), out));
  TRY(output_write(writer->sink.output, buffer_slice(out), error));
  return output_finish(writer->sink.output, error);
}

/* --- The header --- */

/* A first row that looked like data is written as it was read, so that it gains no made-up names.
 */
static const char *heading_of(const Field *field) {
  const DelimitedSource *source = delimited_source(field->traits->source);
  if (!source || !source->layout.header_is_data)
    return field->name;
  uint32_t column = source->selected.items[field->traits->column];
  bool is_renamed = strcmp(field->name, source->layout.columns.fields[column].name) != 0;
  return is_renamed ? field->name : source->layout.headings[column];
}

static Status write_header(Step *step, Error *error) {
  Writer *writer = step->state;
  const Schema *schema = schema_of(step);
  Batch header = {.scratch = &step->arena};
  Cell *names = ARENA_ARRAY(&step->arena, Cell, schema->count);
  if (!names)
    return ERR_MEMORY;
  TRY(batch_reset(&header, 1, schema->count, NULL));
  for (uint32_t i = 0; i < schema->count; i++) {
    names[i] = cell_make(slice_of(heading_of(&schema->fields[i])), CELL_STRING);
    TRY(batch_set_cells(&header, i, &names[i]));
    TRY(respell_column(writer, &header, i, NULL));
    if (writer->style.quote == '\n' && needs_quotes(cell_text(names[i]), &writer->style))
      return FAIL(error, ERR_DATA, "the name \"%s\" " NEEDS_QUOTES,
                  text_excerpt(cell_text(names[i])).text);
  }
  Style style = writer->style;
  /* A lone name that holds a usual separator would be read as several. */
  style.quote_all |= schema->count == 1 && style.quote != '\n' && holds_usual_separator(cell_text(names[0]));
  TRY(encode_rows(&header, &style, &writer->sink.pieces[0], NULL));
  return output_write(writer->sink.output, buffer_slice(&writer->sink.pieces[0]), error);
}

static Status check_same_columns(const Layout *old, const Schema *schema, Error *error) {
  const Schema *columns = &old->columns;
  for (uint32_t i = 0; old->has_header && i < min_size(columns->count, schema->count); i++) {
    Slice was = slice_of(columns->fields[i].name), name = slice_of(schema->fields[i].name);
    bool is_disarmed = was.bytes[0] == '\'' && slice_equal(slice_after(was, 1), name);
    if (!slice_equal(was, text_trim(name)) && !is_disarmed)
      return FAIL(
          error, ERR_DATA,
          "cannot append to %s: its column %u is \"%s\", not \"%s\". Order the columns with "
          "selectFields, or set header = false if it has no header",
          input_name(old->input), i + 1, text_excerpt(was).text, text_excerpt(name).text);
  }
  if (columns->count == schema->count)
    return OK;
  return FAIL(error, ERR_DATA, "cannot append to %s: it has %u columns, and the rows have %u",
              input_name(old->input), columns->count, schema->count);
}

/* Rows that are appended are written as the file is, where the options do not say. */
static Status follow_existing(Step *step, bool *has_rows, Error *error) {
  Writer *writer = step->state;
  const Option *options = &step->node->options;
  Layout old;
  TRY(layout_find(&old, writer->sink.existing.input, options, &step->arena, error));
  *has_rows = old.columns.count > 0;
  if (!*has_rows)
    return OK;
  writer->style.separator = old.syntax.separator;
  writer->style.quote = old.syntax.quote == NO_MARK ? '\n' : old.syntax.quote;
  if (!option_has(options, "recordSeparator"))
    writer->style.line_end = (Slice){arena_copy(&step->arena, old.line_end), old.line_end.size};
  return writer->style.line_end.bytes ? check_same_columns(&old, schema_of(step), error)
                                      : ERR_MEMORY;
}

static void take_options(Writer *writer, const Option *options) {
  Style *style = &writer->style;
  char quote = mark_option(options, "fieldDelimiter", '"');
  *style = standard_style;
  if (option_has(options, "fieldSeparator"))
    style->separator = option_get(options, "fieldSeparator")->text;
  if (option_has(options, "recordSeparator"))
    style->line_end = option_get(options, "recordSeparator")->text;
  style->quote = quote == NO_MARK ? '\n' : quote;
  style->quote_all = option_flag(options, "quoteAll");
  writer->for_spreadsheet = option_flag(options, "forSpreadsheet");
  writer->null_value = option_has(options, "nullValue") ? option_get(options, "nullValue") : NULL;
}

static Status skip_rows(Task *task, Batch *batch) {
  (void)task;
  (void)batch;
  return OK;
}

static Status prepare(Step *step, Error *error) {
  Writer *writer = step->state;
  const Option *options = &step->node->options;
  if (step->phase > 0)
    return finish(step, error);
  take_options(writer, options);
  writer->bare_rows = writer->sink.pieces[0] = buffer_make(&step->host->memory);
  TRY(text_sink_open(step, option_flag(options, "byteOrderMark"), writer->style.line_end, error));
  if (schema_of(step)->count == 0)
    return step_read(step, 0, skip_rows);
  bool continues = false;
  if (writer->sink.existing.input)
    TRY(follow_existing(step, &continues, error));
  if (!continues && option_flag(options, "header"))
    TRY(write_header(step, error));
  return step_read(step, 0, write_rows);
}

static void close(Step *step) {
  buffer_free(&((Writer *)step->state)->bare_rows);
  text_sink_close(step);
}

const Operator write_delimited_operator = {.name = "write_delimited",
                                           .state_size = sizeof(Writer),
                                           .reads_once = true,
                                           .takes_empty = true,
                                           .plan = plan,
                                           .prepare = prepare,
                                           .commit = text_sink_commit,
                                           .close = close};
