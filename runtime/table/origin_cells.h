/* The origins of a batch's rows as columns, in its scratch. NULL when out of memory. */
#ifndef LIMPA_TABLE_ORIGIN_CELLS_H
#define LIMPA_TABLE_ORIGIN_CELLS_H

#include "table/batch.h"

const Cell *source_cells(Sources *sources, const Batch *batch);
const Cell *line_cells(const Batch *batch);

#endif
