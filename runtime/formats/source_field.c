/* The option sourceField of any reader: a column with the name of each row's file. */
#include "engine/operator.h"

static Status plan(Node *node, Error *error) {
  return node_new_field(node, option_string(&node->options, "field"), KIND_TEXT, error);
}

/* A batch comes straight from a reader, so all its rows have one source. */
static Status transform(Task *task, Batch *batch) {
  Cell *cells = ARENA_ARRAY(task->scratch, Cell, batch->count);
  if (!cells)
    return ERR_MEMORY;
  if (batch->count > 0) {
    Slice name = sources_find(&task->step->node->session->sources, batch->origins[0]).name;
    for (uint32_t row = 0; row < batch->count; row++)
      cells[row] = cell_make(name, CELL_STRING);
  }
  return batch_set_cells(batch, batch->width, cells);
}

const Operator source_field_operator = {
    .name = "source_field", .takes_empty = true, .plan = plan, .transform = transform};
