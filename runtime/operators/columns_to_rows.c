/* columnsToRows: turns each row into one for each of some columns, holding its name and value. */
#include "engine/blend.h"
#include "engine/column_sets.h"
#include "engine/pieces.h"
#include "table/cell_value.h"
#include "table/encode.h"
#include "values/survey.h"

typedef struct Unpivot {
  Columns kept, turned;
  Cell *names; /* of the turned columns */
  size_t longest_name;
  bool drops_missing;
} Unpivot;

/* --- Planning --- */

static Status choose_columns(Node *node, Unpivot *unpivot, Error *error) {
  const Option *options = &node->options;
  Node *input = node->inputs[0];
  TRY(node_columns(node, input, option_get(options, "groupKeys"), &unpivot->kept, error));
  TRY(node_columns(node, input, option_get(options, "fieldNames"), &unpivot->turned, error));
  if (!option_has(options, "fieldNames"))
    TRY(node_other_columns(node, input, unpivot->kept, &unpivot->turned));
  if (!option_has(options, "groupKeys"))
    TRY(node_other_columns(node, input, unpivot->turned, &unpivot->kept));
  if (unpivot->turned.count == 0)
    return FAIL(error, ERR_USAGE,
                "there is no column to turn into rows; name some in `fieldNames`");
  return OK;
}

/* The names are all known, so they are surveyed here and the data is not read for it. */
static Status add_key_field(Node *node, Unpivot *unpivot, Error *error) {
  unpivot->names = ARENA_ARRAY(&node->arena, Cell, unpivot->turned.count);
  if (!unpivot->names)
    return ERR_MEMORY;
  Survey survey;
  survey_init(&survey, NULL);
  for (uint32_t i = 0; i < unpivot->turned.count; i++) {
    Slice name = slice_of(node->inputs[0]->schema.fields[unpivot->turned.items[i]].name);
    unpivot->names[i] = cell_make(name, CELL_UNTYPED);
    unpivot->longest_name = max_size(unpivot->longest_name, name.size);
    survey_add(&survey, name);
  }
  TRY(node_new_field(node, option_string(&node->options, "keyField"), KIND_UNKNOWN, error));
  Traits *traits = node->schema.fields[node->schema.count - 1].traits;
  traits->spelling = survey_finish(&survey);
  traits->settled = true;
  return OK;
}

static Status add_value_field(Node *node, Columns turned, Error *error) {
  Blend blend = {0};
  for (uint32_t i = 0; i < turned.count; i++)
    TRY(blend_add(&blend, node->inputs[0]->schema.fields[turned.items[i]].traits, &node->arena));
  TRY(node_new_field(node, option_string(&node->options, "valueField"), KIND_UNKNOWN, error));
  return node_blend_field(node, node->schema.count - 1, blend);
}

static Status plan(Node *node, Error *error) {
  Unpivot *unpivot = node->config;
  TRY(choose_columns(node, unpivot, error));
  unpivot->drops_missing = option_flag(&node->options, "dropMissing");
  if (unpivot->drops_missing)
    TRY(node_settle(node->inputs[0], unpivot->turned, error));
  node_clear_fields(node);
  TRY(node_add_fields(node, node->inputs[0], unpivot->kept, error));
  TRY(add_key_field(node, unpivot, error));
  return add_value_field(node, unpivot->turned, error);
}

/* --- Running --- */

/* Where the turning of a batch has got to. */
typedef struct Turning {
  const Cell **values; /* by turned column */
  const Slice *lines;  /* the text of each row's kept columns */
  uint32_t row, column;
} Turning;

static Status turn_piece(Task *task, Batch *piece, void *cursor, bool *is_last) {
  const Unpivot *unpivot = task->step->config;
  const Node *input = task->step->node->inputs[0];
  Turning at = *(Turning *)cursor;
  uint32_t *rows = ARENA_ARRAY(task->scratch, uint32_t, PIECE_ROWS), count = 0;
  Cell *names = ARENA_ARRAY(task->scratch, Cell, PIECE_ROWS);
  Cell *values = ARENA_ARRAY(task->scratch, Cell, PIECE_ROWS);
  if (!rows || !names || !values)
    return ERR_MEMORY;
  for (size_t size = 0, most = piece_bytes(task);
       at.row < piece->count && count < PIECE_ROWS && size < most;) {
    rows[count] = at.row;
    names[count] = unpivot->names[at.column];
    values[count] = at.values[at.column][at.row];
    size += at.lines[at.row].size + unpivot->longest_name;
    count +=
        !unpivot->drops_missing ||
        !cell_is_missing(node_spelling(input, unpivot->turned.items[at.column]), values[count]);
    if (++at.column == unpivot->turned.count) {
      at.column = 0;
      at.row++;
    }
  }
  *(Turning *)cursor = at;
  *is_last = at.row == piece->count;
  TRY(batch_select(piece, rows, count));
  TRY(batch_set_cells(piece, piece->width, names));
  return batch_set_cells(piece, piece->width, values);
}

static const Cell *values_of(const Node *node, Batch *batch, uint32_t column) {
  const Traits *part = node->inputs[0]->schema.fields[column].traits;
  return blend_loses_markers(node->schema.fields[node->schema.count - 1].traits, part)
             ? blend_without_markers(batch, column, part)
             : batch_cells(batch, column);
}

static Status transform(Task *task, Batch *batch) {
  const Unpivot *unpivot = task->step->config;
  Turning turning = {.values = ARENA_ARRAY(task->scratch, const Cell *, unpivot->turned.count)};
  if (!turning.values)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < unpivot->turned.count; i++)
    if (!(turning.values[i] = values_of(task->step->node, batch, unpivot->turned.items[i])))
      return ERR_MEMORY;
  TRY(batch_project(batch, unpivot->kept.items, unpivot->kept.count));
  turning.lines = encode_lines(batch, task->room);
  return turning.lines ? task_make_pieces(task, batch, turn_piece, &turning) : ERR_MEMORY;
}

const Operator columns_to_rows_operator = {
    .name = "columns_to_rows",
    .config_size = sizeof(Unpivot),
    .plan = plan,
    .transform = transform,
};
