#include "engine/pieces.h"

static Status copy_batch(const Batch *batch, Batch *copy) {
  *copy = *batch;
  copy->capacity = batch->width;
  copy->columns = ARENA_ARRAY(batch->scratch, Column, batch->width);
  if (!copy->columns)
    return ERR_MEMORY;
  for (uint32_t column = 0; column < batch->width; column++)
    copy->columns[column] = batch->columns[column];
  return OK;
}

Status task_make_pieces(Task *task, Batch *batch, PieceFunction make, void *cursor) {
  for (ArenaMark mark = arena_mark(task->scratch);; arena_rewind(task->scratch, mark)) {
    Batch piece;
    bool is_last = false;
    TRY(copy_batch(batch, &piece));
    TRY(make(task, &piece, cursor, &is_last));
    if (is_last) {
      *batch = piece;
      return OK;
    }
    TRY(task_emit(task, &piece));
    TRY(task_check(task));
  }
}
