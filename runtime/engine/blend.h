/* A column that several others are poured into, as by a union. Cells keep their text, so the parts
 * must agree on how it is read. Where their decimal marks or day orders differ, the column can be
 * passed on and written, but using it as numbers or dates is an error. */
#ifndef LIMPA_ENGINE_BLEND_H
#define LIMPA_ENGINE_BLEND_H

#include "engine/operator.h"

/* The Traits of the parts. Zeroed at first. */
typedef struct Blend {
  Traits **parts;
  uint32_t count;
} Blend;

Status blend_add(Blend *blend, Traits *part, Arena *arena);

/* Whether two parts were declared or converted as different kinds, which it then gives. */
bool blend_clashes(Blend blend, Kind kinds[2]);

/* Gives a column of the output the Traits that its parts share, or else new ones. */
Status node_blend_field(Node *node, uint32_t column, Blend blend);

/* For node_settle_for, once it has surveyed some columns. A survey sees only the first values, so
 * this corrects those that are blends by what is known of all their parts. */
Status blends_settle(Traits *const *columns, uint32_t count, Kind use, Arena *arena, Error *error);

/* Adds those parts of a blend, and of the blends among them, whose cells are spelled by their
 * column. In a cached blend they are copies, with no source. */
Status blend_find_leaves(const Traits *whole, Arena *arena, Blend *leaves);

/* Whether other texts may stand for missing in the whole than in a part. Its cells must then pass
 * through blend_pour. That makes the part's own `nullValues` null, and keeps the `NA` of a column
 * of text a value. It gives the batch's own cells if none changes, and NULL when out of memory. */
bool blend_changes_markers(const Traits *whole, const Traits *part);
const Cell *blend_pour(Batch *batch, uint32_t column, const Traits *part);

/* Does both, for a column of the output whose cells come from `part`, and logs the changes. */
Status task_blank_markers(Task *task, Batch *batch, uint32_t column, const Traits *part);

/* The kind that a column has whatever a survey may find, or KIND_UNKNOWN. */
Kind declared_kind(const Traits *traits);

/* What was declared of a spelling, without its kind or anything that a survey found. */
Spelling spelling_as_declared(const Spelling *spelling);

#endif
