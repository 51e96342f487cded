/* Makes a stored dataset out of what the caller holds, a page at a time. The pages are built in
 * memory that a userdata owns, so filling them may raise. */
#ifndef LIMPA_BINDING_LOADING_H
#define LIMPA_BINDING_LOADING_H

#include "binding/binding.h"

typedef struct Loading {
  Node *node;
  Origin source;
  uint64_t rows;            /* in the pages before this one */
  uint32_t count, capacity; /* of rows in this page */
  size_t bytes;             /* of its text */
  Cell *cells;              /* column by column, `capacity` for each */
  Arena text, scratch;      /* for a page's text; for what lasts as long as the loading */
  Buffer room;
  Error error;
} Loading;

/* Pushes a dataset with the details at `details`, then the Loading, for which `source` names the
 * rows in errors. Add the fields to its node, then call loading_begin. */
Status loading_push(lua_State *L, int details, const char *source, Loading **pushed);

/* `expected` is how many rows will come, or UINT64_MAX. */
Status loading_begin(Loading *loading, uint64_t expected);

/* A cell of the row that is being made. It starts as null. */
static inline Cell *loading_cell(Loading *loading, uint32_t column) {
  return &loading->cells[(size_t)column * loading->capacity + loading->count];
}

Status loading_end_row(Loading *loading);

/* Puts the place of that row, and the column unless it is NO_COLUMN, before the error's message. */
Status loading_locate(Loading *loading, uint32_t column, Status status);

/* With the Loading on top of the stack, returns to Lua the dataset, or the failure `status`. */
int loading_return(lua_State *L, Status status);

#endif
