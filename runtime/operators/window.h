/* The plan of a window call that depends on the order of its partition. It adds the column `name`.
 *
 * Its options are `partitionBy`, `orderBy` with a flag in `descending` for each, and then either a
 * `rank`, or one of `calls` with a frame: `range`, and the offsets `first` and `last`, absent if
 * unbounded and maybe in `seconds`. The column `otherwise` gives the result for a frame without
 * rows. */
#ifndef LIMPA_OPERATORS_WINDOW_H
#define LIMPA_OPERATORS_WINDOW_H

#include "engine/measure.h"
#include "kernels/frame_bounds.h"

typedef enum WindowRank { NO_RANK, ROW_NUMBER, STANDARD_RANK, DENSE_RANK } WindowRank;

typedef struct Window {
  KeyLayout keys;
  OrderLayout order;
  WindowRank rank;
  Measures measures;
  FrameShape shape;
  uint32_t otherwise; /* or NO_COLUMN */
} Window;

Status window_plan(Node *node, Error *error);

#endif
