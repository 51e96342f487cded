/* Values that come and go, and their percentile, their mode or how many are distinct. */
#ifndef LIMPA_KERNELS_BAG_H
#define LIMPA_KERNELS_BAG_H

#include "kernels/aggregate.h"

typedef struct Bag {
  Statistic statistic;
  Buffer row_values;  /* the value of each row, or NO_KEY if it is missing */
  Buffer values;      /* for a percentile, one for each row; otherwise those that are distinct */
  Buffer row_choices; /* for the mode: how each row spells its value */
  KeyTable distinct;
  Arena texts;
  /* Values by number. The commonest is on top of the first; or for a percentile, the greatest of
   * the low ones is, and the least of the high ones is on top of the second. */
  Buffer heaps[2];
} Bag;

Bag bag_make(Host *host, Statistic statistic);

/* A zeroed bag may be freed. */
void bag_free(Bag *bag);

/* Makes rows known, numbering them from 0, without putting them in. */
Status bag_add_rows(Bag *bag, Operands rows);

Status bag_insert(Bag *bag, uint32_t row);
void bag_remove(Bag *bag, uint32_t row);

/* Leaves the cell alone if there is no result. */
Status bag_result(Bag *bag, Arena *scratch, Cell *cell);

#endif
