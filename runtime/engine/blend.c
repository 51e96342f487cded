#include "engine/blend.h"

#include "engine/journal.h"
#include "table/cell_value.h"

Status blend_add(Blend *blend, Traits *part, Arena *arena) {
  if (blend->count > 0 && blend->parts[blend->count - 1] == part)
    return OK;
  if ((blend->count & (blend->count - 1)) == 0) {
    Traits **parts = ARENA_ARRAY(arena, Traits *, max_size(2 * (size_t)blend->count, 1));
    if (!parts)
      return ERR_MEMORY;
    for (uint32_t i = 0; i < blend->count; i++)
      parts[i] = blend->parts[i];
    blend->parts = parts;
  }
  blend->parts[blend->count++] = part;
  return OK;
}

/* --- What was declared --- */

Spelling spelling_as_declared(const Spelling *spelling) {
  return (Spelling){.mark = spelling->mark_is_inferred ? MARK_UNKNOWN : spelling->mark,
                    .order = spelling->order_is_inferred ? ORDER_UNKNOWN : spelling->order,
                    .file_uses_commas = spelling->file_uses_commas,
                    .file_may_use_commas = spelling->file_may_use_commas,
                    .format = spelling->format,
                    .markers = spelling_has_own_markers(spelling) ? spelling->markers : NULL,
                    .marker_count =
                        spelling_has_own_markers(spelling) ? spelling->marker_count : 0};
}

Kind declared_kind(const Traits *traits) {
  return traits->by_value && !traits->is_kind_surveyed ? traits->spelling.kind : KIND_UNKNOWN;
}

/* Gives the kind that parts were declared as, and a second one if there is a clash. */
static void find_declared_kinds(Blend blend, Kind kinds[2]) {
  kinds[0] = kinds[1] = KIND_UNKNOWN;
  for (uint32_t i = 0; i < blend.count && kinds[1] == KIND_UNKNOWN; i++) {
    Kind kind = declared_kind(blend.parts[i]);
    if (kind != KIND_UNKNOWN && kind != kinds[0]) {
      if (kind_is_moment(kind) && kind_is_moment(kinds[0]))
        kinds[0] = KIND_TIMESTAMP;
      else
        kinds[kinds[0] != KIND_UNKNOWN] = kind;
    }
  }
}

bool blend_clashes(Blend blend, Kind kinds[2]) {
  find_declared_kinds(blend, kinds);
  return kinds[1] != KIND_UNKNOWN;
}

static bool have_same_markers(const Spelling *a, const Spelling *b) {
  bool same = !a->markers == !b->markers && a->marker_count == b->marker_count;
  for (size_t i = 0; same && a->markers != b->markers && i < a->marker_count; i++)
    same = slice_equal(a->markers[i], b->markers[i]);
  return same;
}

/* A date format that any part declares is needed to read it; the rest must be common to all. */
static Spelling declared_by_all(Blend blend) {
  Spelling all = spelling_as_declared(&blend.parts[0]->spelling);
  for (uint32_t i = 1; i < blend.count; i++) {
    Spelling part = spelling_as_declared(&blend.parts[i]->spelling);
    all.mark = all.mark == part.mark ? all.mark : MARK_UNKNOWN;
    all.order = all.order == part.order ? all.order : ORDER_UNKNOWN;
    all.format = all.format.size > 0 ? all.format : part.format;
    all.file_may_use_commas |= part.file_may_use_commas;
    if (!have_same_markers(&all, &part)) {
      all.markers = NULL;
      all.marker_count = 0;
    }
  }
  return all;
}

Status node_blend_field(Node *node, uint32_t column, Blend blend) {
  if (blend.count == 1) {
    TRY(schema_own(&node->schema, &node->arena));
    node->schema.fields[column].traits = blend.parts[0];
    return OK;
  }
  TRY(node_renew_field(node, column, KIND_UNKNOWN));
  Traits *traits = node->schema.fields[column].traits;
  Kind kinds[2];
  traits->spelling = declared_by_all(blend);
  traits->spelling.kind = blend_clashes(blend, kinds) ? KIND_UNKNOWN : kinds[0];
  traits->by_value = traits->spelling.kind != KIND_UNKNOWN;
  traits->is_blend = true;
  traits->parts = blend.parts;
  traits->part_count = blend.count;
  return OK;
}

/* --- What stands for missing --- */

static bool loses_markers(const Traits *whole, const Traits *part) {
  return spelling_has_own_markers(&part->spelling) && !spelling_has_own_markers(&whole->spelling);
}

/* Nothing is missing in the whole before it is settled, and that settles the part. A part that is
 * itself a blend has been through this. */
static bool gains_markers(const Traits *whole, const Traits *part) {
  const Spelling *spelling = &part->spelling;
  return whole != part && !part->is_blend && !spelling->markers && spelling->kind == KIND_TEXT;
}

bool blend_changes_markers(const Traits *whole, const Traits *part) {
  return loses_markers(whole, part) || gains_markers(whole, part);
}

static Cell pour_cell(const Spelling *part, Cell cell) {
  Slice text = text_trim(cell_text(cell));
  if (text.size == 0)
    return cell;
  if (cell_is_missing(part, cell))
    return NULL_CELL;
  return is_usual_marker(text) ? cell_make(cell_text(cell), CELL_LITERAL) : cell;
}

const Cell *blend_pour(Batch *batch, uint32_t column, const Traits *part) {
  const Cell *cells = batch_cells(batch, column);
  Cell *poured = NULL;
  for (uint32_t row = 0; cells && row < batch->count; row++) {
    Cell cell = pour_cell(&part->spelling, cells[row]);
    if (cell.type == cells[row].type)
      continue;
    if (!poured && !(poured = batch_copy_cells(batch, column)))
      return NULL;
    poured[row] = cell;
  }
  return poured ? poured : cells;
}

Status task_blank_markers(Task *task, Batch *batch, uint32_t column, const Traits *part) {
  if (!blend_changes_markers(task->step->node->schema.fields[column].traits, part))
    return OK;
  const Cell *cells = blend_pour(batch, column, part);
  return cells ? task_replace_column(task, batch, column, cells) : ERR_MEMORY;
}

/* --- What surveys find --- */

static bool is_used_as_numbers(const Traits *traits, Kind use) {
  return use == KIND_NUMBER || traits->spelling.kind == KIND_NUMBER;
}

static bool is_used_as_dates(const Traits *traits, Kind use) {
  return use == KIND_DATE || kind_is_moment(traits->spelling.kind);
}

/* A survey that tries one part's declared format on another's dates takes them for text. */
static void adopt_date_kind(Traits *whole, Blend leaves, Kind use) {
  Kind first = leaves.count > 0 ? leaves.parts[0]->spelling.kind : KIND_UNKNOWN;
  bool may_be = use == KIND_DATE || whole->spelling.format.size > 0;
  if (may_be && kind_is_moment(first) && whole->spelling.kind == KIND_TEXT && !whole->by_value)
    whole->spelling.kind = first;
}

/* Unions may be chained by the thousand, so this does not recurse. */
Status blend_find_leaves(const Traits *whole, Arena *arena, Blend *leaves) {
  Blend waiting = {0};
  for (uint32_t next = 0; whole; whole = next < waiting.count ? waiting.parts[next++] : NULL)
    for (uint32_t i = 0; i < whole->part_count; i++) {
      Traits *part = whole->parts[i];
      if (part->settled_for != UINT8_MAX)
        TRY(blend_add(part->is_blend ? &waiting : leaves, part, arena));
    }
  return OK;
}

/* The leaves at one place in each list tend to be of one file, and are then surveyed together. */
static Status settle_leaves(const Blend *leaves, uint32_t count, Kind use, Arena *arena,
                            Error *error) {
  Blend all = {0};
  for (uint32_t place = 0, most = 1; place < most; place++)
    for (uint32_t i = 0; i < count; i++) {
      most = (uint32_t)max_size(most, leaves[i].count);
      TRY(place < leaves[i].count && leaves[i].parts[place]->source
              ? blend_add(&all, leaves[i].parts[place], arena)
              : OK);
    }
  Columns columns = {ARENA_ARRAY(arena, uint32_t, all.count), 0};
  if (!columns.items)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < all.count; i++) {
    columns.items[columns.count++] = all.parts[i]->column;
    if (i + 1 == all.count || all.parts[i + 1]->source != all.parts[i]->source) {
      TRY(node_settle_for(all.parts[i]->source, columns, use, error));
      columns.count = 0;
    }
  }
  return OK;
}

static Status refuse(const Traits *whole, Doubt *doubt, const char *difference,
                     const char *action) {
  *doubt = (Doubt){.examples = {"one input", "another"}, .is_between_inputs = true};
  const Node *node = whole->source;
  return node_notice(whole->source,
                     "%s: the parts of the column \"%s\" differ in %s; convert each with %s before "
                     "combining them",
                     node->label,
                     text_excerpt(slice_of(node->schema.fields[whole->column].name)).text,
                     difference, action);
}

/* Where commas separate the fields and no value shows a mark, `1.234` would be a decimal. */
static bool reads_points(const Spelling *spelling) {
  return spelling->mark == MARK_POINT ||
         (spelling->mark == MARK_UNKNOWN && spelling->kind == KIND_NUMBER &&
          !spelling->file_may_use_commas);
}

static Status agree_on_mark(Traits *whole, Blend leaves) {
  Spelling *spelling = &whole->spelling;
  bool has_points = false;
  DecimalMark mark = MARK_UNKNOWN;
  for (uint32_t i = 0; i < leaves.count; i++) {
    const Spelling *leaf = &leaves.parts[i]->spelling;
    if (is_contradicted(&leaf->mark_doubt)) {
      spelling->mark_doubt = leaf->mark_doubt;
      return OK;
    }
    has_points |= reads_points(leaf);
    mark = leaf->mark > mark ? leaf->mark : mark;
  }
  if (has_points && mark == MARK_COMMA)
    return refuse(whole, &spelling->mark_doubt, "their decimal mark", "toNumber");
  if (mark != MARK_UNKNOWN && mark != spelling->mark) {
    spelling->mark = mark;
    spelling->mark_is_inferred = true;
    spelling->mark_doubt = (Doubt){0};
  }
  return OK;
}

/* Dates that show no order of day and month, as ISO 8601's do not, suit any format. */
static bool suits_format(const Spelling *leaf, DateFormat format) {
  bool has_order = leaf->order != ORDER_UNKNOWN || is_in_doubt(&leaf->order_doubt);
  if (leaf->format.size == 0)
    return format.size == 0 || !has_order;
  return slice_equal((Slice){leaf->format.code, leaf->format.size},
                     (Slice){format.code, format.size});
}

static Status agree_on_order(Traits *whole, Blend leaves) {
  Spelling *spelling = &whole->spelling;
  DayOrder order = ORDER_UNKNOWN;
  for (uint32_t i = 0; i < leaves.count; i++) {
    const Spelling *leaf = &leaves.parts[i]->spelling;
    order = order == ORDER_UNKNOWN ? leaf->order : order;
    if (is_contradicted(&leaf->order_doubt) || !suits_format(leaf, spelling->format) ||
        (leaf->order != ORDER_UNKNOWN && leaf->order != order))
      return refuse(whole, &spelling->order_doubt, "how they write dates", "toDate");
  }
  if (order != ORDER_UNKNOWN && order != spelling->order) {
    spelling->order = order;
    spelling->order_is_inferred = true;
    spelling->order_doubt = (Doubt){0};
  }
  return OK;
}

Status blends_settle(Traits *const *columns, uint32_t count, Kind use, Arena *arena, Error *error) {
  Blend *leaves = ARENA_ZEROED(arena, Blend, count);
  if (!leaves)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < count; i++)
    TRY(blend_find_leaves(columns[i], arena, &leaves[i]));
  TRY(settle_leaves(leaves, count, use, arena, error));
  for (uint32_t i = 0; i < count; i++) {
    TRY(is_used_as_numbers(columns[i], use) ? agree_on_mark(columns[i], leaves[i]) : OK);
    adopt_date_kind(columns[i], leaves[i], use);
    TRY(is_used_as_dates(columns[i], use) ? agree_on_order(columns[i], leaves[i]) : OK);
  }
  return OK;
}
