/* fillClean's actions on text: spaces, letter case and accents. They make no value of another kind,
 * so a column keeps its Traits. */
#include "engine/journal.h"
#include "table/cell_value.h"

typedef struct Config {
  Columns columns;
  TextChange change;   /* NULL for trimming, which copies nothing */
  bool spares_missing; /* `NA` in lower case would be a stray */
} Config;

static Status plan(Node *node, Error *error) {
  static const char *const ACTIONS[] = {
      "trimWhitespace", "collapseWhitespace", "normalizeUnicode", "toLowerCase",
      "toUpperCase",    "toTitleCase",        "stripAccents",     NULL};
  static const TextChange CHANGES[] = {NULL,       text_collapse, text_compose,      text_lower,
                                       text_upper, text_title,    text_strip_accents};
  enum { FIRST_TO_CHANGE_LETTERS = 3 };
  Config *config = node->config;
  Node *input = node->inputs[0];
  int action = option_choice(&node->options, "action", ACTIONS);
  config->change = CHANGES[action];
  config->spares_missing = action >= FIRST_TO_CHANGE_LETTERS;
  TRY(node_columns(node, input, option_get(&node->options, "column"), &config->columns, error));
  return config->spares_missing ? node_settle(input, config->columns, error) : OK;
}

static Status trim_column(Task *task, Batch *batch, uint32_t column) {
  const Cell *cells = batch_cells(batch, column);
  if (!cells)
    return ERR_MEMORY;
  uint32_t row = 0, count = batch->count;
  while (row < count && text_trim(cell_text(cells[row])).size == cells[row].size)
    row++;
  if (row == count)
    return OK;
  Cell *trimmed = batch_copy_cells(batch, column);
  if (!trimmed)
    return ERR_MEMORY;
  for (; row < count; row++)
    trimmed[row] = cell_make(text_trim(cell_text(cells[row])), cells[row].type);
  return task_replace_column(task, batch, column, trimmed);
}

static Status change_column(Task *task, Batch *batch, uint32_t column) {
  const Config *config = task->step->config;
  const Spelling *spelling = node_spelling(task->step->node, column);
  Cell *cells = batch_copy_cells(batch, column);
  if (!cells)
    return ERR_MEMORY;
  for (Cell *cell = cells, *end = cells + batch->count; cell < end; cell++) {
    bool is_text = cell->type == CELL_UNTYPED || cell->type == CELL_STRING;
    if (!is_text || (config->spares_missing && cell_is_missing(spelling, *cell)))
      continue;
    Slice changed;
    TRY(config->change(cell_text(*cell), task->scratch, &changed));
    *cell = cell_make(changed, cell->type);
  }
  return task_replace_column(task, batch, column, cells);
}

static Status transform(Task *task, Batch *batch) {
  const Config *config = task->step->config;
  for (uint32_t i = 0; i < config->columns.count; i++) {
    uint32_t column = config->columns.items[i];
    TRY(config->change ? change_column(task, batch, column) : trim_column(task, batch, column));
  }
  return OK;
}

const Operator tidy_text_operator = {
    .name = "tidy_text", .config_size = sizeof(Config), .plan = plan, .transform = transform};
