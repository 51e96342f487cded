/* summaryStatistics counts each column's distinct values in one pass. All but the duplicate rows
 * comes from those values and their counts, a page of them to a task:
 *
 *   profile.c     the passes, and the counting
 *   duplicates.c  reads the rows again, if any may be repeated
 *   dirt.c        sorts values into missing, strays and fitting, and finds how they are spelled
 *   figures.c     the quartiles of numbers and dates, then their mean, deviation and histogram
 *   results.c     hands it all to Lua, as findings */
#ifndef LIMPA_OPERATORS_PROFILE_PROFILE_H
#define LIMPA_OPERATORS_PROFILE_PROFILE_H

#include "engine/quantities.h"
#include "engine/sorting.h"
#include "kernels/census.h"
#include "values/sum.h"

/* What is counted in cells. `TRIMMED` are numbers with a unit or such, in a column of text or as
 * strays, and `MARKERS` are `NA` and its like where they are text. */
typedef enum Count { MISSING, STRAYS, PADDED, TRIMMED, MARKERS, FITTING, COUNT_KINDS } Count;

/* What is counted by its text. */
typedef enum List { STRAY_VALUES, SHAPES, UNITS, LIST_KINDS } List;

typedef struct Dirt {
  uint64_t counts[COUNT_KINDS];
  uint32_t distinct; /* missing values aside */
  bool has_fractions;
  Leaders commonest;
  Cell least, greatest; /* of text and booleans, if any value fits */
  Cell doubtful;        /* the first that could be read two ways, if `doubt` says how */
  const char *doubt;
} Dirt;

enum { QUARTILES = 5, MAX_BINS = 16 }; /* the extremes count as quartiles */

typedef struct Totals {
  Sum values, offsets, squares; /* offsets are from the value at the median */
  uint64_t bins[MAX_BINS], outliers;
} Totals;

typedef struct Figures {
  uint64_t passed, due;          /* values in order so far; the next rank that is wanted */
  uint64_t ranks[2 * QUARTILES]; /* of the two values that each quartile lies between */
  Cell picks[2 * QUARTILES];
  Number quartiles[QUARTILES], centre;
  double bin_width;
  uint32_t bin_count;
  atomic_bool in_utc;
  Totals totals;
} Figures;

/* All that is known of one column. */
typedef struct Portrait {
  const Field *field;
  Turn counting;
  Census values, lists[LIST_KINDS];
  KeyTable folded; /* its text without regard to case */
  bool *fits;      /* by id among `values` */
  Dirt dirt;
  Figures figures;
} Portrait;

/* Some of a column's distinct values. */
typedef struct Page {
  Portrait *portrait;
  uint32_t first, count;
} Page;

typedef struct Duplicates {
  uint32_t column;   /* the one that comes nearest to being a key */
  KeyTable suspects; /* the rows whose value in it is repeated */
  Turn turn;
  _Atomic uint64_t distinct_rows;
} Duplicates;

typedef struct Profile {
  Portrait *portraits;
  Buffer pages;
  Sorting sorting; /* the fitting numbers and dates, each column a group */
  Turn merging;
  Duplicates duplicates;
  _Atomic uint64_t rows;
} Profile;

static inline const Spelling *portrait_spelling(const Portrait *portrait) {
  return &portrait->field->traits->spelling;
}

static inline bool holds_quantities(const Portrait *portrait) {
  return field_kind(portrait->field) == KIND_NUMBER || kind_is_moment(field_kind(portrait->field));
}

/* Once the dirt is known: whether the column has quantities that can be trusted. */
static inline bool has_figures(const Portrait *portrait) {
  return holds_quantities(portrait) && portrait->dirt.counts[FITTING] > 0 && !portrait->dirt.doubt;
}

static inline Page task_page(const Task *task) {
  return BUFFER_ITEMS(&((Profile *)task->step->state)->pages, Page)[task->index];
}

static inline Status batch_of_column(Batch *batch, const Cell *cells, uint32_t count) {
  TRY(batch_reset(batch, count, 1, NULL));
  return batch_set_cells(batch, 0, cells);
}

/* One column's cells, and their keys among its values. */
Status profile_column_keys(Task *task, Batch view, uint32_t column, const Cell **cells, Keys *keys);

/* From `prepare`, once the values are counted: asks for a pass. */
Status profile_find_duplicates(Step *step);

/* The other passes, in order: by page, by bucket of the sorter, by column, and by page again. */
Status profile_examine(Task *task, Batch *batch);
Status profile_pick(Task *task, Batch *batch);
Status profile_find_quartiles(Task *task, Batch *batch);
Status profile_measure(Task *task, Batch *batch);

Status profile_give_results(Step *step);

#endif
