/* What the two halves of sort share: sort.c reads and orders, and sort_output.c ranks and gathers.
 */
#ifndef LIMPA_OPERATORS_SORT_STATE_H
#define LIMPA_OPERATORS_SORT_STATE_H

#include "engine/sorting.h"
#include "kernels/best_rows.h"
#include "kernels/key_table.h"

typedef enum RankMode { RANK_ORDINAL, RANK_STANDARD, RANK_DENSE } RankMode;

typedef struct Sort {
  OrderLayout order, group_order;
  KeyLayout group_keys;
  uint32_t width; /* of the input */
  uint64_t limit; /* NO_LIMIT, or how many rows of each group stay */
  bool ranks;
  RankMode rank_mode;
} Sort;

#define NO_LIMIT UINT64_MAX

/* Where the output has got to in its group. */
typedef struct Ranking {
  Turn turn;
  OrderKey last;
  uint64_t ordinal, rank;
} Ranking;

typedef struct SortState {
  Arena kept[MAX_THREADS]; /* by worker: packed rows, and the tails of keys */
  _Atomic uint64_t bytes;  /* of the rows in `rows` */
  Sorting rows, groups;    /* the item of one is a Row; the number of the other, a group's id */
  KeyTable group_ids;
  uint32_t *places, placed; /* each group's place in the output, by id */
  BestRows best;            /* its limit is 0 if it is not used */
  Turn identifying, selecting, placing;
  Ranking ranking;
} SortState;

/* The hooks `begin` and `produce`, once the entries of `rows` are dealt. */
Status sort_begin(Step *step, Error *error);
Status sort_produce(Task *task, Batch *batch);

#endif
