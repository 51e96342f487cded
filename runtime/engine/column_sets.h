/* Sets of an input's columns, for an operator's `plan`. */
#ifndef LIMPA_ENGINE_COLUMN_SETS_H
#define LIMPA_ENGINE_COLUMN_SETS_H

#include "engine/node.h"

/* The input's columns that are not among `excluded`, in their order, in `node`'s arena. */
Status node_other_columns(Node *node, const Node *input, Columns excluded, Columns *others);

/* Appends these columns of an input to the output's. */
Status node_add_fields(Node *node, const Node *input, Columns columns, Error *error);

/* Makes the output the first `count` columns of the first input, without the hidden ones after. */
Status node_keep_first_fields(Node *node, uint32_t count, Error *error);

#endif
