/* Aggregates at work on a dataset. A Measure is one call, such as `sum(qty)`, as planned; a Gauge
 * is its state in a run. Each gauge reads its cells in parallel and then takes a turn of its own,
 * so threads overlap, and every tally sees its rows in order. */
#ifndef LIMPA_ENGINE_MEASURE_H
#define LIMPA_ENGINE_MEASURE_H

#include "engine/grouping.h"

typedef struct Measure {
  Statistic statistic;
  const Schema *schema; /* of the input */
  uint32_t column;      /* NO_COLUMN for rows as such, as in count(*) */
  uint32_t rank_column; /* the same, but for min_by and max_by */
  bool verbatim;        /* a marker such as NA is taken for a value */
  KeyLayout key;
} Measure;

typedef struct Measures {
  Measure *items;
  uint32_t count;
} Measures;

/* Plans a list of calls: {aggregate, column, by, fraction, separator, verbatim}. */
Status measures_plan(Node *node, Node *input, const Option *calls, Measures *measures,
                     Error *error);

static inline const Field *measure_field(const Measure *measure) {
  return &measure->schema->fields[measure->column];
}

/* Appends a column for its results to the output's. The name must live as long as the node. */
Status measure_add_field(Node *node, const Measure *measure, const char *name, Error *error);

typedef struct Gauge {
  const Measure *measure;
  Tally tally;
  Turn turn;
  atomic_bool in_utc;
  struct SortedValues *sorted; /* see engine/measure_on_disk.h */
} Gauge;

/* A gauge for each measure, in the step's arena, or NULL when out of memory. */
Gauge *gauges_make(Step *step, Measures measures, bool ungrouped);

/* Frees the tallies, which can be used again. `gauges` may be NULL. */
void gauges_free(Gauge *gauges, Measures measures);

/* Reads what the aggregate needs of a batch, all but the groups. A stray is an error. */
Status gauge_read(Task *task, Gauge *gauge, Batch *batch, Operands *rows);

/* Reads a batch and adds it to its groups, in turn. */
Status gauge_add(Task *task, Gauge *gauge, Batch *batch, Members members);
Status gauges_add(Task *task, Gauge *gauges, Measures measures, Batch *batch, Members members);

/* Makes sure that there is a state for each group, though no row may have come. */
Status gauges_extend(Gauge *gauges, Measures measures, uint32_t groups);

/* Describes the failure of an aggregate's `result`, if it needs that. */
Status gauge_fail(Task *task, const Gauge *gauge, Status status);

/* The results of some groups, which last as long as both the tally and the scratch do. `tally` is
 * the gauge's, or one that was merged from it. */
Status gauge_results(Task *task, const Gauge *gauge, const Tally *tally, const uint32_t *groups,
                     uint32_t count, Cell **cells);

#endif
