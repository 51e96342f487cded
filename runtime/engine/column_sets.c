#include "engine/column_sets.h"

Status node_other_columns(Node *node, const Node *input, Columns excluded, Columns *others) {
  TRY(node_all_columns(node, input, others));
  for (uint32_t i = 0; i < excluded.count; i++)
    others->items[excluded.items[i]] = NO_COLUMN;
  others->count = 0;
  for (uint32_t column = 0; column < input->schema.count; column++)
    if (others->items[column] != NO_COLUMN)
      others->items[others->count++] = column;
  return OK;
}

Status node_add_fields(Node *node, const Node *input, Columns columns, Error *error) {
  for (uint32_t i = 0; i < columns.count; i++)
    TRY(node_add_field(node, input->schema.fields[columns.items[i]], error));
  return OK;
}

Status node_keep_first_fields(Node *node, uint32_t count, Error *error) {
  node_clear_fields(node);
  for (uint32_t column = 0; column < count; column++)
    TRY(node_add_field(node, node->inputs[0]->schema.fields[column], error));
  return OK;
}
