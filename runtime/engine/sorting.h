/* Sorting on all threads, in small tasks. An operator adds entries while it reads, deals them in
 * one more pass, and then takes the buckets in order with sorter_bucket, a task for each. */
#ifndef LIMPA_ENGINE_SORTING_H
#define LIMPA_ENGINE_SORTING_H

#include "engine/homes.h"
#include "kernels/sort.h"

typedef struct Sorting {
  Sorter sorter;
  Homes *homes; /* for the entries, if they may last as long as those; else NULL */
  Turn adding, dealing;
} Sorting;

/* Adds entries, in the order of the tasks. Call it for empty batches too. */
Status task_add_entries(Task *task, Sorting *sorting, const SortEntry *entries, uint32_t count);

/* From `prepare`: asks for the pass that deals the entries. `deal` must call task_deal_entries.
 * `bytes` is the size of what the entries stand for, so that a bucket makes about two batches. */
Status step_deal_entries(Step *step, Sorting *sorting, uint64_t bytes, BatchFunction deal);
Status task_deal_entries(Task *task, Sorting *sorting);

#endif
