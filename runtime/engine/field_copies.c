#include "engine/field_copies.h"

#include <stdlib.h>

#include "engine/blend.h"

static Status copy_spelling(Spelling *spelling, Arena *arena) {
  DateFormat *format = &spelling->format;
  if (format->code && !(format->code = arena_copy(arena, (Slice){format->code, format->size})))
    return ERR_MEMORY;
  if (!spelling_has_own_markers(spelling))
    return OK;
  Slice *markers = ARENA_ARRAY(arena, Slice, spelling->marker_count);
  for (size_t i = 0; markers && i < spelling->marker_count; i++) {
    markers[i] = (Slice){arena_copy(arena, spelling->markers[i]), spelling->markers[i].size};
    if (!markers[i].bytes)
      return ERR_MEMORY;
  }
  spelling->markers = markers;
  return markers ? OK : ERR_MEMORY;
}

/* What the whole column has shown stands, though the rows that showed it may not be in the copy.
 * A comma may be no more than the file's habit, which a new survey will find again. */
static uint8_t settled_uses(const Traits *traits) {
  const Spelling *spelling = &traits->spelling;
  bool follows_file = spelling->file_uses_commas && spelling->mark == MARK_COMMA;
  bool knows_mark =
      (spelling->mark_is_inferred && !follows_file) || is_contradicted(&spelling->mark_doubt);
  bool knows_order = spelling->order_is_inferred || is_contradicted(&spelling->order_doubt);
  return (uint8_t)(traits->settled_for | knows_mark << KIND_NUMBER | knows_order << KIND_DATE);
}

static Status copy_parts(Traits *copy, const Traits *traits, Arena *arena) {
  Blend leaves = {0};
  TRY(blend_find_leaves(traits, arena, &leaves));
  copy->parts = leaves.parts;
  copy->part_count = leaves.count;
  for (uint32_t i = 0; i < leaves.count; i++) {
    Traits *leaf = ARENA_ARRAY(arena, Traits, 1);
    if (!leaf)
      return ERR_MEMORY;
    *leaf = (Traits){.spelling = leaves.parts[i]->spelling, .settled = true};
    leaves.parts[i] = leaf;
    TRY(copy_spelling(&leaf->spelling, arena));
  }
  return OK;
}

static Status copy_field(Node *node, const Field *field, Error *error) {
  TRY(node_new_field(node, field->name, KIND_UNKNOWN, error));
  uint32_t column = node->schema.count - 1;
  Field *copy = &node->schema.fields[column];
  if (field->description &&
      !(copy->description = arena_copy(&node->arena, slice_of(field->description))))
    return ERR_MEMORY;
  *copy->traits = *field->traits;
  copy->traits->source = node;
  copy->traits->column = column;
  copy->traits->settled_for = settled_uses(field->traits);
  TRY(copy_parts(copy->traits, field->traits, &node->arena));
  return copy_spelling(&copy->traits->spelling, &node->arena);
}

typedef struct Use {
  uintptr_t traits;
  uint32_t column;
} Use;

static int compare_uses(const void *first, const void *second) {
  const Use *a = first, *b = second;
  if (a->traits != b->traits)
    return a->traits < b->traits ? -1 : 1;
  return a->column < b->column ? -1 : 1;
}

/* Columns that share their Traits are known to be spelled alike, so their copies share too. */
static Status share_traits(Node *node, const Schema *schema) {
  Use *uses = ARENA_ARRAY(&node->arena, Use, schema->count);
  if (!uses)
    return ERR_MEMORY;
  for (uint32_t column = 0; column < schema->count; column++)
    uses[column] = (Use){(uintptr_t)schema->fields[column].traits, column};
  qsort(uses, schema->count, sizeof *uses, compare_uses);
  Field *copies = node->schema.fields;
  for (uint32_t i = 1; i < schema->count; i++)
    if (uses[i].traits == uses[i - 1].traits)
      copies[uses[i].column].traits = copies[uses[i - 1].column].traits;
  return OK;
}

Status node_copy_fields(Node *node, const Schema *schema, Error *error) {
  for (uint32_t column = 0; column < schema->count; column++)
    TRY(copy_field(node, &schema->fields[column], error));
  return share_traits(node, schema);
}
