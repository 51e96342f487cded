/* Making many batches of one, in bounded memory. */
#ifndef LIMPA_ENGINE_PIECES_H
#define LIMPA_ENGINE_PIECES_H

#include "engine/operator.h"

/* A piece of repeated rows holds at most so many, to stay in cache. */
enum { PIECE_ROWS = 2048 };

/* A piece ends with the row that brings its text to this size. */
static inline size_t piece_bytes(const Task *task) {
  return 4 * task->step->host->batch_bytes;
}

/* Turns `piece`, a copy of the whole batch, into the next piece, and moves `cursor` past it. What
 * it takes from the scratch lasts only as long as the piece. */
typedef Status (*PieceFunction)(Task *task, Batch *piece, void *cursor, bool *is_last);

/* Sends pieces downstream until the last, which it leaves in `batch`. */
Status task_make_pieces(Task *task, Batch *batch, PieceFunction make, void *cursor);

#endif
