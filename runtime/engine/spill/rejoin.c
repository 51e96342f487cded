#include "engine/spill/rejoin.h"

#include "base/simd.h"
#include "engine/pieces.h"
#include "table/encode.h"

void rejoin_begin(Rejoin *rejoin, const Partitions *partitions, Merge *results) {
  merge_rewind(results);
  rejoin->partitions = partitions;
  rejoin->results = results;
  rejoin->page.memory = &results->host->memory;
  rejoin->counter.rows = rejoin->left = 0;
  rejoin->ended = false;
}

void rejoin_free(Rejoin *rejoin) {
  buffer_free(&rejoin->page);
}

/* Leaves no rows in the page only at the end. */
static Status turn_page(Task *task, Rejoin *rejoin) {
  while (rejoin->left == 0 && !rejoin->ended) {
    PackedRows rows;
    TRY(task_check(task));
    TRY(merge_next(rejoin->results, &rejoin->page, &rows, &rejoin->ended, task->error));
    rejoin->next = (const Row *)rows.bytes.bytes;
    rejoin->left = rows.count;
  }
  return OK;
}

/* Where the matching of a batch's rows with their results has got to. */
typedef struct Matching {
  Rejoin *rejoin;
  const Origin *origins; /* as the partitions had them */
  const Slice *lines;    /* the rows' text, if a row may be repeated */
  uint32_t row, count;
} Matching;

/* Whether the next result is one of this batch's; if so, it moves on to its row. */
static inline bool find_row(Matching *matching) {
  const Rejoin *rejoin = matching->rejoin;
  if (rejoin->left == 0)
    return false;
  while (matching->row < matching->count && matching->origins[matching->row] < rejoin->next->origin)
    matching->row++;
  return matching->row < matching->count;
}

/* Copies the results of the next piece, at most `room`, to task->room, and lists their rows. */
static Status take_results(Task *task, Matching *matching, uint32_t room, uint32_t *rows,
                           uint32_t *count) {
  Rejoin *rejoin = matching->rejoin;
  Buffer *taken = task->room;
  taken->size = *count = 0;
  TRY(turn_page(task, rejoin));
  for (size_t repeated = 0, most = piece_bytes(task);
       find_row(matching) && *count < room && taken->size + repeated < most;) {
    size_t size = row_size(rejoin->next, rejoin->results->width);
    TRY(buffer_reserve(taken, size));
    copy_padded(taken->bytes + taken->size, (const char *)rejoin->next, size);
    taken->size += size;
    repeated += matching->lines ? matching->lines[matching->row].size : 0;
    rows[(*count)++] = matching->row;
    rejoin->next = row_after(rejoin->next, rejoin->results->width);
    TRY(--rejoin->left == 0 ? turn_page(task, rejoin) : OK);
  }
  return OK;
}

static Status rejoin_piece(Task *task, Batch *piece, void *cursor, bool *is_last) {
  Matching *matching = cursor;
  uint32_t count, room = (uint32_t)max_size(piece->count, PIECE_ROWS);
  uint32_t *rows = ARENA_ARRAY(task->scratch, uint32_t, room);
  TRY(rows ? take_results(task, matching, room, rows, &count) : ERR_MEMORY);
  *is_last = !find_row(matching);
  if (*is_last)
    turn_give(task, &matching->rejoin->turn);
  Batch added = {.scratch = task->scratch};
  TRY(batch_of_packed(&added, (PackedRows){buffer_slice(task->room), count},
                      matching->rejoin->results->width));
  TRY(batch_select(piece, rows, count));
  return batch_append_columns(piece, added.columns, added.width);
}

Status task_rejoin(Task *task, Rejoin *rejoin, Batch *batch) {
  uint64_t first;
  TRY(task_number_rows(task, &rejoin->counter, batch->count, &first));
  Matching matching = {rejoin, partitions_recall_origins(rejoin->partitions, batch, first),
                       .count = batch->count};
  bool repeats = task->step->node->division.keys[1] != NULL;
  if (!matching.origins || (repeats && !(matching.lines = encode_lines(batch, task->room))))
    return ERR_MEMORY;
  TRY(turn_take(task, &rejoin->turn));
  return task_make_pieces(task, batch, rejoin_piece, &matching);
}
