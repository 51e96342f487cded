/* Where a divided step only drops, repeats and extends rows, most columns need never go to disk.
 * Its results hold the added columns alone, and are joined to the input as that flows again. */
#ifndef LIMPA_ENGINE_SPILL_REJOIN_H
#define LIMPA_ENGINE_SPILL_REJOIN_H

#include "engine/spill/partition.h"
#include "kernels/merge.h"

/* A zeroed one may be begun or freed. */
typedef struct Rejoin {
  const Partitions *partitions;
  Merge *results;
  Buffer page; /* of results */
  const Row *next;
  uint32_t left; /* in the page, from `next` on */
  bool ended;
  RowCounter counter;
  Turn turn;
} Rejoin;

/* Before each flow. The results are in order of the origins that `partitions` gave. */
void rejoin_begin(Rejoin *rejoin, const Partitions *partitions, Merge *results);
void rejoin_free(Rejoin *rejoin);

/* From `transform`: makes a row of the batch for each of its rows' results. */
Status task_rejoin(Task *task, Rejoin *rejoin, Batch *batch);

#endif
