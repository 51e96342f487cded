/* Percentiles, the mode and distinct counts, for more distinct values than fit in memory. The
 * values are sorted on disk, by group, and each result is picked up as they come back in order.
 *
 * An operator that has gauges is its own last resort: it runs again, and then these take effect. */
#ifndef LIMPA_ENGINE_MEASURE_ON_DISK_H
#define LIMPA_ENGINE_MEASURE_ON_DISK_H

#include "engine/measure.h"

/* From `plan`: the node's operator if any of the measures can go to disk, or else NULL. */
const Operator *measures_last_resort(const Node *node, Measures measures);

/* From `plan`, for an operator that gives a row for each group, and reads nothing but its keys, its
 * measures, and maybe one other column: lets it run in parts and on disk. */
Status measures_divide(Node *node, Measures measures, const KeyLayout *keys, uint32_t other_column);

/* From `prepare`: passes the input to `consume`, which adds it to the gauges. These may be NULL, as
 * gauges_make gave them. */
Status gauges_read(Step *step, Gauge *gauges, Measures measures, uint32_t input,
                   BatchFunction consume, Error *error);

/* From `prepare`, in the next phase: asks for a pass, whose `finish` must call gauges_finish. */
Status gauges_start_finishing(Step *step, BatchFunction finish);
Status gauges_finish(Task *task, Gauge *gauges, Measures measures);

/* Keys that order a batch's operands by their numbers. */
Status gauge_order_numbers(Task *task, const Gauge *gauge, Operands rows, OrderKey **keys);

/* --- For measure.c --- */

Status gauge_add_sorted(Task *task, Gauge *gauge, Batch *batch, Operands rows, uint32_t groups);
void gauge_free_sorted(Gauge *gauge);

#endif
