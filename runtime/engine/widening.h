/* For an operator that may add thousands of columns to each row. */
#ifndef LIMPA_ENGINE_WIDENING_H
#define LIMPA_ENGINE_WIDENING_H

#include "engine/grouping.h"
#include "engine/pieces.h"

/* From a PieceFunction: narrows the piece to as many rows, from `done` on, as can be given so many
 * more columns in bounded memory, and moves `done` past them. */
static inline Status piece_take_rows(Task *task, Batch *piece, uint32_t added_columns,
                                     uint32_t *done, bool *is_last) {
  size_t most = piece_bytes(task) / (sizeof(Cell) * (added_columns + 1)) + 1;
  uint32_t first = *done, count = (uint32_t)min_size(piece->count - first, most);
  *done += count;
  *is_last = *done == piece->count;
  if (count == piece->count)
    return OK;
  const uint32_t *rows = consecutive_ids(task->scratch, first, count);
  return rows ? batch_select(piece, rows, count) : ERR_MEMORY;
}

#endif
