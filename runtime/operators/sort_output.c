/* The output of sort: each task sorts one bucket, ranks its rows in turn, and gathers them. */
#include "base/simd.h"
#include "engine/journal.h"
#include "engine/pieces.h"
#include "operators/sort_state.h"
#include "table/cell_value.h"

enum { FETCH_AHEAD = 12 };

Status sort_begin(Step *step, Error *error) {
  (void)error;
  SortState *state = step->state;
  state->ranking.ordinal = 0;
  step->tasks = state->rows.sorter.bucket_count;
  return OK;
}

/* A row's rank, or 0 if it is past the limit. */
static uint64_t next_rank(const Sort *sort, Ranking *ranking, const OrderKey *key) {
  bool is_first = ranking->ordinal == 0 ||
                  (sort->group_keys.count > 0 && order_group(key) != order_group(&ranking->last));
  if (is_first)
    ranking->ordinal = ranking->rank = 0;
  ranking->ordinal++;
  if (is_first || sort->rank_mode == RANK_ORDINAL || order_compare(key, &ranking->last) != 0)
    ranking->rank = sort->rank_mode == RANK_DENSE ? ranking->rank + 1 : ranking->ordinal;
  ranking->last = *key;
  return ranking->ordinal <= sort->limit ? ranking->rank : 0;
}

/* The rows of a bucket that have yet to go out. */
typedef struct Bucket {
  const Row **rows;
  uint64_t *ranks; /* NULL if there is neither a rank column nor a limit */
  uint32_t count;
  size_t usual_size; /* of a row: how much to fetch before its own size is known */
} Bucket;

static Status rank_rows(Task *task, const SortEntry *entries, Bucket *bucket) {
  Ranking *ranking = &((SortState *)task->step->state)->ranking;
  bucket->ranks = ARENA_ARRAY(task->scratch, uint64_t, bucket->count);
  if (!bucket->ranks)
    return ERR_MEMORY;
  TRY(turn_take(task, &ranking->turn));
  for (uint32_t i = 0; i < bucket->count; i++)
    bucket->ranks[i] = next_rank(task->step->config, ranking, &entries[i].key);
  turn_give(task, &ranking->turn);
  return OK;
}

static Status apply_ranks(Task *task, Batch *batch, const uint64_t *ranks) {
  uint32_t *rows = ARENA_ARRAY(task->scratch, uint32_t, batch->count), count = 0;
  Cell *cells = ARENA_ARRAY(task->scratch, Cell, batch->count);
  if (!rows || !cells)
    return ERR_MEMORY;
  for (uint32_t row = 0; row < batch->count; row++)
    if (ranks[row] > 0)
      rows[count++] = row;
  TRY(task_keep_rows(task, batch, rows, count));
  if (!((const Sort *)task->step->config)->ranks)
    return OK;
  for (uint32_t i = 0; i < count; i++)
    TRY(cell_of_integer(task->scratch, (int64_t)ranks[rows[i]], &cells[i]));
  return batch_set_cells(batch, batch->width, cells);
}

/* A bucket is one piece, unless its rows are far larger than most. */
static Status gather_piece(Task *task, Batch *piece, void *cursor, bool *is_last) {
  Bucket *bucket = cursor;
  uint32_t count = 0;
  for (size_t size = 0, most = piece_bytes(task); count < bucket->count && size < most; count++) {
    const char *ahead =
        (const char *)bucket->rows[min_size(count + FETCH_AHEAD, bucket->count - 1)];
    prefetch(ahead);
    prefetch(ahead + bucket->usual_size / 2);
    prefetch(ahead + bucket->usual_size);
    size += bucket->rows[count]->size;
  }
  TRY(rows_unpack(bucket->rows, count, ((const Sort *)task->step->config)->width, piece));
  if (bucket->ranks) {
    TRY(apply_ranks(task, piece, bucket->ranks));
    bucket->ranks += count;
  }
  bucket->rows += count;
  bucket->count -= count;
  *is_last = bucket->count == 0;
  return OK;
}

Status sort_produce(Task *task, Batch *batch) {
  const Sort *sort = task->step->config;
  const SortState *state = task->step->state;
  const Sorter *sorter = &state->rows.sorter;
  SortEntry *entries;
  Bucket bucket = {.usual_size = state->bytes / sorter->count};
  TRY(sorter_bucket(sorter, (uint32_t)task->index, task->scratch, &entries, &bucket.count));
  bucket.rows = ARENA_ARRAY(task->scratch, const Row *, bucket.count);
  if (!bucket.rows)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < bucket.count; i++)
    bucket.rows[i] = entries[i].item;
  if (sort->ranks || sort->limit != NO_LIMIT)
    TRY(rank_rows(task, entries, &bucket));
  return task_make_pieces(task, batch, gather_piece, &bucket);
}
