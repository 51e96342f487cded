/* Distinct values, and how often each occurs. One thread may add, or any number may read. */
#ifndef LIMPA_KERNELS_CENSUS_H
#define LIMPA_KERNELS_CENSUS_H

#include "kernels/key_table.h"
#include "kernels/order.h"

typedef struct Census {
  KeyTable table;
  Buffer cells, counts; /* by id: the first cell that had the key, and a uint64_t */
  Arena texts;
} Census;

Census census_make(Host *host);

/* A zeroed census may be freed. */
void census_free(Census *census);

/* Counts each cell under its key: once, or so many times as its weight, if `weights` is given. */
Status census_add(Census *census, const Keys *keys, const Cell *cells, const uint64_t *weights,
                  Arena *scratch);

static inline uint32_t census_size(const Census *census) {
  return (uint32_t)BUFFER_COUNT(&census->cells, Cell);
}

static inline const Cell *census_cells(const Census *census) {
  return BUFFER_ITEMS(&census->cells, Cell);
}

static inline const uint64_t *census_counts(const Census *census) {
  return BUFFER_ITEMS(&census->counts, uint64_t);
}

enum { MAX_LEADERS = 8 };

typedef struct Leader {
  Cell cell;
  uint64_t count;
  OrderKey rank; /* with no tail; zeros where text is the order */
} Leader;

/* The commonest of the values that were offered, in that order. A tie goes to the lowest.
 * A zeroed one is empty. */
typedef struct Leaders {
  Leader items[MAX_LEADERS];
  uint32_t count;
} Leaders;

void leaders_offer(Leaders *leaders, const Leader *leader);

/* The commonest in a census, taken as text. */
Leaders census_leaders(const Census *census);

#endif
